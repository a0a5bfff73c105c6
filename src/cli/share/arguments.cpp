// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/share/arguments.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include <array>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "model/client/share_listing.hpp"
#include "sources/controller.hpp"

namespace fairway::cli::share {
namespace {

enum LongOnly : int { help = 0x100, autocomplete, json, yaml, from, config, pool };

/// So many are not sshare's. The one-letter names keep its abbreviations from becoming ambiguous.
constexpr std::size_t options_added = 5;
constexpr std::array<option, options_added + 21> long_options{{
    {"from", required_argument, nullptr, from},
    {"config", required_argument, nullptr, config},
    {"pool", required_argument, nullptr, pool},
    {"f", required_argument, nullptr, 'o'},
    {"c", required_argument, nullptr, 'M'},
    {"autocomplete", required_argument, nullptr, autocomplete},
    {"accounts", required_argument, nullptr, 'A'},
    {"all", no_argument, nullptr, 'a'},
    {"helpformat", no_argument, nullptr, 'e'},
    {"long", no_argument, nullptr, 'l'},
    {"partition", no_argument, nullptr, 'm'},
    {"cluster", required_argument, nullptr, 'M'},
    {"clusters", required_argument, nullptr, 'M'},
    {"noheader", no_argument, nullptr, 'n'},
    {"format", required_argument, nullptr, 'o'},
    {"parsable", no_argument, nullptr, 'p'},
    {"parsable2", no_argument, nullptr, 'P'},
    {"users", required_argument, nullptr, 'u'},
    {"Users", no_argument, nullptr, 'U'},
    {"verbose", no_argument, nullptr, 'v'},
    {"version", no_argument, nullptr, 'V'},
    {"help", no_argument, nullptr, help},
    {"usage", no_argument, nullptr, help},
    {"json", optional_argument, nullptr, json},
    {"yaml", optional_argument, nullptr, yaml},
    {},
}};

constexpr std::string_view help_text = R"(List the fair-share tree, as sshare does
Usage: {0} [OPTIONS]

Rows:
  -a, --all               Every user's; without it, accounts and your own
  -A, --accounts=LIST     Only those of these accounts
  -u, --users=LIST        These users' instead of your own, by name or id
  -U, --Users             No rows for accounts
  -M, --clusters=LIST     Ask these clusters, or 'all'; needs slurmdbd
      --pool=NAME         The usage, shares and figures of one pool, or of 'default'
      --from=FILE         Read a snapshot or saved sshare output (- for standard input)
      --config=FILE       The slurm.conf that goes with saved sshare output

Columns:
  -l, --long              Add NormUsage, LevelFS and the TRES minutes
  -m, --partition         Add Partition
  -o, --format=LIST       These columns, each as NAME, NAME%WIDTH or NAME%-WIDTH
  -e, --helpformat        Print the columns' names

Output:
  -n, -h, --noheader      No header
  -p, --parsable          Put | after every cell
  -P, --parsable2         Put | between cells
      --json[=PARSER]     Print JSON
      --yaml[=PARSER]     Print YAML; needs Slurm 23.11 or later
  -v, --verbose           Say what is asked for; repeat it for Slurm's own log
  -V, --version           Print Slurm's version
      --help, --usage     Print this help

Examples:
  {0} -a -A lab1
  {0} -nP -o account,user,fairshare -u ana,bob
  {0} -a --pool gpu
  {0} -l --from saved.txt
)";

std::string field_names() {
    std::string text;
    for (std::size_t at = 0; at < share_columns.size(); ++at) {
        const bool ends_line = at % 4 == 3 || at + 1 == share_columns.size();
        text += fmt::format("{:17}{}", share_columns.at(at).heading, ends_line ? '\n' : ' ');
    }
    return text;
}

/// The exit status, if this option is one that ends the program.
std::optional<int> answer_at_once(int code, const Arguments& arguments) {
    switch (code) {
        case 'e': print(field_names()); return exit_fine;
        case help: print(fmt::format(help_text, arguments.program)); return exit_fine;
        case 'V':
            live_controller().print_slurm_version(arguments.connection.verbosity > 0);
            return exit_fine;
        case autocomplete: {
            std::vector<option> stock(long_options.begin() + options_added, long_options.end());
            if (live_controller().complete_option(stock.data(), optarg)) return exit_fine;
            print_message("--autocomplete needs Slurm 23.02 or later");
            [[fallthrough]];
        }
        case '?':
            fmt::print(stderr, "Try \"{} --help\" for more information\n", arguments.program);
            return exit_failure;
        default: return std::nullopt;
    }
}

void take_option(int code, Arguments& arguments) {
    TableStyle& style = arguments.style;
    switch (code) {
        case 'a': arguments.all_users = true; break;
        case 'A': arguments.account_lists.emplace_back(optarg); break;
        case 'u':
            arguments.all_users = std::string_view{optarg} == "-1";
            if (!arguments.all_users) add_users(arguments.users, optarg);
            break;
        case 'U': style.users_only = true; break;
        case 'h':
        case 'n': style.header = false; break;
        case 'l': style.long_form = true; break;
        case 'm': style.partitions = true; break;
        case 'o': style.format.append(optarg).append(","); break;
        case 'p': style.separation = Separation::bar_after; break;
        case 'P': style.separation = Separation::bar_between; break;
        case 'M': arguments.connection.clusters = optarg; break;
        case 'v': ++arguments.connection.verbosity; break;
        case from: arguments.source.from = optarg; break;
        case pool: arguments.pool = optarg; break;
        case config: arguments.source.config = optarg; break;
        default:
            arguments.serialisation = Serialisation{.yaml = code == yaml};
            if (optarg != nullptr) arguments.serialisation->parser = optarg;
    }
}

}  // namespace

Arguments read_arguments(int argc, char** argv) {
    const bool as_subcommand = std::string_view{argv[0]} == "share";
    Arguments arguments{.program = as_subcommand ? "fairway share" : "sshare"};
    // getopt names the program in its complaints, and reorders the words.
    std::vector<char*> words(argv, argv + argc + 1);
    if (as_subcommand) words[0] = arguments.program.data();

    const auto next = [&] {
        return getopt_long(argc, words.data(), "aA:ehlmM:no:pPu:UvV", long_options.data(), nullptr);
    };
    for (int code = next(); code != -1; code = next()) {
        arguments.exit_status = answer_at_once(code, arguments);
        if (arguments.exit_status) return arguments;
        take_option(code, arguments);
    }
    if (arguments.serialisation) {
        arguments.serialisation->command.assign(words.begin(), words.end() - 1);
        if (as_subcommand) arguments.serialisation->command.front() = "sshare";
    }
    return arguments;
}

}  // namespace fairway::cli::share
