// SPDX-License-Identifier: GPL-2.0-or-later
#include <CLI/CLI.hpp>

#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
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

std::vector<std::string> long_options(const CLI::App& parser) {
    std::vector<std::string> known;
    for (const CLI::Option* const option : parser.get_options()) {
        for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    return known;
}

[[noreturn]] void refuse_extra_word(const std::string& word, const CLI::App& parser) {
    if (!word.starts_with('-')) throw UsageError("unexpected argument '" + word + "'");
    const std::string name = word.substr(0, word.find('='));
    throw UsageError("unknown option '" + name + "'" +
                     (name.size() > 3 ? did_you_mean(name, long_options(parser)) : ""));
}

}  // namespace

bool parse_arguments(const Subcommand& subcommand, Command& command, int argc, char** argv) {
    CLI::App parser{std::string{subcommand.summary}, "fairway " + std::string{subcommand.name}};
    parser.set_help_flag("-h,--help", "Print this help");
    parser.allow_extras();
    command.declare(parser);
    try {
        parser.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
        // Printed apart, because newer releases of CLI11 reflow a footer.
        print(std::string{trimmed(parser.help())} + "\n\n" + std::string{subcommand.other_options} +
              examples_footer(subcommand.examples));
        return false;
    } catch (const CLI::ParseError& failure) {
        throw UsageError(failure.what());
    }
    if (command.take_other_words(parser.remaining(), long_options(parser))) return true;
    for (const std::string& word : parser.remaining()) {
        if (word != "--") refuse_extra_word(word, parser);
    }
    return true;
}

}  // namespace fairway::cli
