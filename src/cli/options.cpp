// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/options.hpp"

namespace fairway::cli {

void Options::flag(std::string names, bool& target, std::string help) {
    all_.push_back({.names = std::move(names),
                    .help = std::move(help),
                    .take = [&target](const std::string&) { return target = true; },
                    .is_flag = true});
}

Option& Options::list(std::string names, std::string value_name, std::vector<std::string>& target,
                      std::string help) {
    Option& declared = option(std::move(names), std::move(value_name), target, std::move(help));
    declared.take = [&target](const std::string& text) {
        for (const std::string_view piece : split(text, ',')) {
            if (!trimmed(piece).empty()) target.emplace_back(trimmed(piece));
        }
        return true;
    };
    return declared;
}

}  // namespace fairway::cli
