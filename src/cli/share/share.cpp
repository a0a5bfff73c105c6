// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_set>
#include <utility>

#include "analysis/shares/listing.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/share/arguments.hpp"
#include "cli/share/writers.hpp"
#include "cli/terminal.hpp"
#include "core/pool_view.hpp"
#include "report/pools.hpp"
#include "sources/controller.hpp"
#include "sources/host_names.hpp"

namespace fairway::cli::share {
namespace {

/// sshare exits with Slurm's error code, -1, when its one cluster gives no answer.
constexpr int exit_no_answer = 255;

/// A complaint that scripts may know from sshare, printed just as it is.
class StockComplaint : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Names for the ids among `typed`, and each user once.
std::vector<std::string> resolved_users(const std::vector<std::string>& typed) {
    std::vector<std::string> names;
    std::unordered_set<std::string> seen;
    for (std::string name : typed) {
        if (name.front() >= '0' && name.front() <= '9') {
            const auto id = static_cast<uid_t>(std::strtoul(name.c_str(), nullptr, 10));
            const std::optional<std::string> known = name_of_user(id);
            if (!known) throw StockComplaint(fmt::format("Invalid user id: {}", id));
            name = *known;
        }
        if (seen.insert(lower_case(name)).second) names.push_back(std::move(name));
    }
    return names;
}

void say_requested(std::string_view kind, const std::vector<std::string>& names) {
    fmt::print(stderr, "{} requested:\n", kind);
    if (names.empty()) fmt::print(stderr, "\t: all\n");
    for (const std::string& name : names) fmt::print(stderr, "\t: {}\n", name);
}

class Listing {
public:
    explicit Listing(Arguments arguments) : arguments_(std::move(arguments)) {
        arguments_.style.trims_names = from_file() || live_controller().trims_names();
        for (const std::string& list : arguments_.account_lists) {
            add_names(typed_.accounts, list, arguments_.style.trims_names);
        }
        typed_.users = from_file() ? arguments_.users : resolved_users(arguments_.users);
        if (arguments_.all_users) typed_.users.clear();
        query_ = typed_;
        if (query_.users.empty() && !arguments_.all_users && !from_file()) {
            if (const auto caller = name_of_user(getuid())) query_.users = {*caller};
        }
    }

    int run() {
        if (arguments_.connection.verbosity > 0) {
            say_requested("Users", query_.users);
            say_requested("Accounts", query_.accounts);
        }
        return from_file() ? list_file() : list_clusters();
    }

private:
    [[nodiscard]] bool from_file() const { return !arguments_.source.from.empty(); }

    [[nodiscard]] std::unique_ptr<ShareSink> writer() const {
        if (!arguments_.serialisation) return table_writer(arguments_.style);
        const Serialisation& wanted = *arguments_.serialisation;
        if (arguments_.pool &&
            wanted.parser.value_or(std::string{own_json_parser}) != own_json_parser) {
            throw std::runtime_error(fmt::format(
                "with --pool the only layout is {}; leave out the parser", own_json_parser));
        }
        // Slurm writes only its own figures. JSON is also YAML.
        if (arguments_.pool) return json_writer(wanted.command);
        if (wanted.yaml || (wanted.parser && *wanted.parser != own_json_parser)) {
            throw std::runtime_error(
                fmt::format("{} needs a live cluster with Slurm 23.11 or later; use --json",
                            wanted.yaml ? "--yaml" : "--json=" + wanted.parser.value_or("")));
        }
        return json_writer(wanted.command);
    }

    int list_file() {
        if (arguments_.connection.clusters) throw std::runtime_error("give --from or -M, not both");
        const Snapshot snapshot = load_snapshot(arguments_.source, {});
        return arguments_.pool ? list_pool(snapshot) : list_snapshot(snapshot);
    }

    int list_pool(const Snapshot& snapshot) {
        Index pool = no_index;
        try {
            pool = find_pool(snapshot, arguments_.pool.value_or(""));
        } catch (const std::runtime_error& failure) {
            // Another cluster of -M may have it.
            print_message(failure.what());
            return exit_failure;
        }
        if (pool == no_index) return list_snapshot(snapshot);
        return list_snapshot(view_of_pool(snapshot, pool));
    }

    int list_live_pool(Controller& controller) {
        Snapshot snapshot = controller.snapshot({});
        if (pools_need_terms(snapshot)) snapshot = controller.snapshot({.jobs = true});
        return list_pool(snapshot);
    }

    int list_snapshot(const Snapshot& snapshot) {
        list_with_suggestions(
            [&](const ShareQuery& query, ShareSink& sink) {
                list_shares(snapshot, query, printable, sink);
            },
            query_, typed_, *writer());
        for (const std::string& sentence : snapshot.unseen) print_message(sentence);
        return exit_fine;
    }

    int list_clusters() {
        if (!arguments_.source.config.empty()) throw std::runtime_error("--config needs --from");
        const std::vector<std::string> clusters = live_controller().connect(arguments_.connection);
        if (clusters.empty()) return list_cluster();
        bool failed = false;
        for (const std::string& name : clusters) {
            print(fmt::format("{}CLUSTER: {}\n", &name == clusters.data() ? "" : "\n", name));
            live_controller().select_cluster(name);
            failed |= list_cluster() != exit_fine;
        }
        return failed ? exit_failure : exit_fine;
    }

    int list_cluster() {
        try {
            Controller& controller = live_controller();
            return arguments_.pool ? list_live_pool(controller) : list_live(controller);
        } catch (const ControllerError& failure) {
            print_message(failure.what());
            return exit_no_answer;
        }
    }

    int list_live(Controller& controller) {
        const auto& serialisation = arguments_.serialisation;
        if (serialisation) {
            if (const auto status = controller.serialise_shares(query_, *serialisation))
                return *status;
        }
        query_.tres_usage =
            serialisation || std::ranges::count(chosen_columns(arguments_.style, true),
                                                ShareField::tres_usage, &ShareColumn::field) > 0;
        try {
            // Scripts get no more on standard error than sshare gives them.
            list_with_suggestions([&](const ShareQuery& query,
                                      ShareSink& sink) { controller.list_shares(query, sink); },
                                  query_, isatty(STDERR_FILENO) != 0 ? typed_ : ShareQuery{},
                                  *writer());
            return exit_fine;
        } catch (const NoShareListing&) {
            return list_snapshot(controller.snapshot({}));
        }
    }

    Arguments arguments_;
    /// The names on the command line.
    ShareQuery typed_;
    ShareQuery query_;
};

int run_share(int argc, char** argv) {
    const Arguments arguments = read_arguments(argc, argv);
    if (arguments.exit_status) return *arguments.exit_status;
    try {
        return Listing{arguments}.run();
    } catch (const UsageError& failure) {
        // sshare has one status for all that goes wrong.
        throw std::runtime_error(failure.what());
    } catch (const StockComplaint& complaint) {
        fmt::print(stderr, "{}\n", complaint.what());
    } catch (const UnknownColumn& column) {
        fmt::print(stderr, "{}: error: Invalid field requested: \"{}\"\n", arguments.program,
                   printable(column.what()));
    }
    return exit_failure;
}

const Registration share_registration{{.name = "share",
                                       .summary = "List the fair-share tree, as sshare does",
                                       .run_raw = run_share,
                                       .program_name = "sshare"}};

}  // namespace
}  // namespace fairway::cli::share
