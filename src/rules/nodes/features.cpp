// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/nodes/features.hpp"

#include <algorithm>
#include <vector>

namespace fairway {

std::optional<bool> meets_constraint(std::string_view constraint,
                                     std::span<const std::string> features) {
    if (constraint.find('*') != std::string_view::npos) return std::nullopt;
    struct Bracket {
        bool value = true;
        /// The sign before the next operand.
        bool is_or = false;

        void take(bool operand) { value = is_or ? value || operand : value && operand; }
    };
    std::vector<Bracket> open(1);
    while (!constraint.empty()) {
        const std::string_view name = constraint.substr(0, constraint.find_first_of("&,|()[]"));
        const char sign = constraint.front();
        constraint.remove_prefix(std::max<std::size_t>(name.size(), 1));
        if (!name.empty()) {
            open.back().take(std::ranges::find(features, name) != features.end());
        } else if (sign == '(' || sign == '[') {
            open.emplace_back();
        } else if (sign == ')' || sign == ']') {
            if (open.size() == 1) return std::nullopt;
            const bool inner = open.back().value;
            open.pop_back();
            open.back().take(inner);
        } else {
            open.back().is_or = sign == '|';
        }
    }
    return open.size() == 1 ? std::optional{open.back().value} : std::nullopt;
}

}  // namespace fairway
