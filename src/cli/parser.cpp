// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/parser.hpp"

#include <CLI/CLI.hpp>

#include "base/closest_name.hpp"
#include "cli/terminal.hpp"

namespace fairway::cli {
namespace {

std::string examples_footer(std::string_view examples) {
    std::string footer = "Examples:\n";
    for (const std::string_view line : split(trimmed(examples), '\n')) {
        footer.append(line.empty() ? "" : "  ").append(line).append("\n");
    }
    return footer;
}

void add_to_parser(CLI::App& parser, const Option& option) {
    if (option.is_flag) {
        parser.add_flag_callback(
            option.names, [&option] { option.take(""); }, option.help);
        return;
    }
    const auto take_all = [&option](const CLI::results_t& values) {
        for (const std::string& value : values) {
            if (option.take(value)) continue;
            throw UsageError(option.names + " needs a number in its range, not '" + value + "'");
        }
        return true;
    };
    CLI::Option* const added = parser.add_option(option.names, take_all, option.help);
    added->type_name(option.value_name)->required(option.is_required);
    if (!option.repeats) return;
    added->take_all();
    if (added->get_positional()) added->expected(1, -1)->allow_extra_args();
}

[[noreturn]] void refuse_extra_word(const std::string& word, const Options& options) {
    if (!word.starts_with('-')) throw UsageError("unexpected argument '" + word + "'");
    std::vector<std::string> known{"--help"};
    for (const Option& option : options.all()) {
        for (const std::string_view name : split(option.names, ',')) {
            if (name.starts_with("--")) known.emplace_back(name);
        }
    }
    const std::string name = word.substr(0, word.find('='));
    throw UsageError("unknown option '" + name + "'" +
                     (name.size() > 3 ? did_you_mean(name, known) : ""));
}

}  // namespace

bool parse_arguments(const Subcommand& subcommand, const Options& options, int argc, char** argv) {
    CLI::App parser{std::string{subcommand.summary}, "fairway " + std::string{subcommand.name}};
    parser.set_help_flag("-h,--help", "Print this help");
    parser.allow_extras();
    for (const Option& option : options.all()) add_to_parser(parser, option);
    try {
        parser.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
        // Printed apart, because newer releases of CLI11 reflow a footer.
        print(std::string{trimmed(parser.help())} + "\n\n" + examples_footer(subcommand.examples));
        return false;
    } catch (const CLI::ParseError& failure) {
        throw UsageError(failure.what());
    }
    for (const std::string& word : parser.remaining()) {
        if (word != "--") refuse_extra_word(word, options);
    }
    return true;
}

}  // namespace fairway::cli
