// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/closest_name.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace fairway {
namespace {

/// How many letters must be added, dropped, changed or swapped with a neighbour.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<std::size_t> above = row;
    std::vector<std::size_t> two_above = row;
    for (std::size_t i = 1; i <= from.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= to.size(); ++j) {
            const std::size_t change = from[i - 1] == to[j - 1] ? 0 : 1;
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
                row[j] = std::min(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return row.back();
}

}  // namespace

std::optional<std::string> closest_name(std::string_view typed,
                                        const std::vector<std::string>& names) {
    constexpr std::size_t longest_typed = 256;
    if (typed.empty() || typed.size() > longest_typed) return std::nullopt;
    const std::string wanted = lower_case(typed);
    const std::size_t tolerance = std::clamp<std::size_t>((typed.size() + 1) / 3, 1, 3);

    std::optional<std::string> best;
    std::size_t best_distance = tolerance + 2;
    for (const std::string& name : names) {
        if (name.empty()) continue;
        const std::string candidate = lower_case(name);
        const std::size_t gap =
            std::max(name.size(), typed.size()) - std::min(name.size(), typed.size());
        std::size_t distance = gap <= tolerance ? edit_distance(wanted, candidate) : gap;
        if (distance > tolerance) {
            // An abbreviation counts, but after every slip.
            if (wanted.size() < 3 || !candidate.starts_with(wanted)) continue;
            distance = tolerance + 1;
        }
        if (distance >= best_distance) continue;
        best = name;
        best_distance = distance;
    }
    return best;
}

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& names) {
    const auto name = closest_name(typed, names);
    return name ? "; did you mean '" + *name + "'?" : "";
}

bool is_among(std::string_view name, const std::vector<std::string>& names) {
    return std::ranges::any_of(names,
                               [&](const auto& other) { return equal_ignoring_case(name, other); });
}

}  // namespace fairway
