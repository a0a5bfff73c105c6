// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <stdexcept>
#include <unordered_set>

#include "base/text.hpp"
#include "cli/share/arguments.hpp"
#include "model/resources/hostlist.hpp"

namespace fairway::cli::share {
namespace {

/// The most names that one range such as `lab[1-40]` may stand for.
constexpr std::size_t most_names_in_range = 65'536;

/// Slurm reads a quoted list up to the closing quote, and makes any other quote a backtick.
std::string unquoted(std::string_view list) {
    const auto is_quote = [](char letter) { return letter == '"' || letter == '\''; };
    if (!list.empty() && is_quote(list.front())) list = list.substr(1, list.find(list[0], 1) - 1);
    std::string text{list};
    std::replace_if(text.begin(), text.end(), is_quote, '`');
    return text;
}

/// Splits at the commas outside brackets, and after each closing bracket.
std::vector<std::string> expanded(std::string_view list) {
    std::vector<std::string> names;
    while (!list.empty()) {
        const std::size_t stop = list.find_first_of(",[");
        const bool ranged = stop != std::string_view::npos && list[stop] == '[';
        const std::size_t close = ranged ? list.find(']') : std::string_view::npos;
        if (close == std::string_view::npos) {
            const std::string_view name = list.substr(0, ranged ? list.size() : stop);
            if (!name.empty()) names.emplace_back(name);
            list.remove_prefix(std::min(name.size() + 1, list.size()));
            continue;
        }
        const std::string range{list.substr(0, close + 1)};
        try {
            const auto members = expand_hostlist(range, most_names_in_range);
            names.insert(names.end(), members.begin(), members.end());
        } catch (const std::invalid_argument& failure) {
            throw std::runtime_error("cannot use '" + range + "': " + failure.what());
        }
        list.remove_prefix(range.size());
    }
    return names;
}

}  // namespace

void add_names(std::vector<std::string>& names, std::string_view list, bool trim) {
    const std::vector<std::string> added = expanded(lower_case(unquoted(list)));
    if (added.empty()) names.emplace_back();
    for (const std::string_view name : added) names.emplace_back(trim ? trimmed(name) : name);

    std::unordered_set<std::string> later;
    std::reverse(names.begin(), names.end());
    std::erase_if(names, [&](const std::string& name) { return !later.insert(name).second; });
    std::reverse(names.begin(), names.end());
}

void add_users(std::vector<std::string>& names, std::string_view list) {
    const std::string text = unquoted(list);
    for (const std::string_view name : split(text, ',')) {
        if (!name.empty()) names.emplace_back(name);
    }
}

}  // namespace fairway::cli::share
