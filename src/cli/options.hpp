// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "sources/source.hpp"

// What several subcommands declare, and values that CLI11 would read otherwise than Slurm does.

namespace fairway::cli {

template <typename Number>
struct NumberIn : std::type_identity<Number> {};
template <typename Number>
struct NumberIn<std::optional<Number>> : std::type_identity<Number> {};

/// A decimal number. CLI11 would take 010 for 8, and -1 for the largest unsigned number.
template <typename Target>
CLI::Option* add_number(CLI::App& app, const std::string& names, Target& target,
                        const std::string& help) {
    const auto take = [names, &target](const std::string& text) {
        const auto number = parse_number<typename NumberIn<Target>::type>(text);
        if (!number) throw UsageError(names + " needs a number in its range, not '" + text + "'");
        target = *number;
    };
    return app.add_option_function<std::string>(names, take, help)->type_name("N");
}

/// Values between commas, in one word each time the option is given. CLI11 would also take the
/// words that follow.
inline CLI::Option* add_list(CLI::App& app, const std::string& names,
                             std::vector<std::string>& target, const std::string& help) {
    const auto take = [&target](const std::string& text) {
        for (const std::string_view piece : split(text, ',')) {
            if (!trimmed(piece).empty()) target.emplace_back(trimmed(piece));
        }
    };
    return app.add_option(names)->description(help)->take_all()->each(take);
}

inline void add_source(CLI::App& app, Source& source) {
    app.add_option("--from", source.from,
                   "Read a snapshot or saved sshare output (- for standard input)")
        ->type_name("FILE");
    app.add_option("--config", source.config, "The slurm.conf that goes with saved sshare output")
        ->type_name("FILE");
    app.add_option("-M,--clusters", source.cluster, "Ask another cluster of the same slurmdbd")
        ->type_name("NAME");
}

}  // namespace fairway::cli
