// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text.hpp"
#include "policies/htcondor/import/translation.hpp"

// A pool may run further negotiators, each with a local name that it reads as a prefix.

namespace fairway::htcondor {
namespace {

using Unsettled = std::vector<std::pair<std::string, Macros::Id>>;

bool is_negotiator_setting(std::string_view name) {
    return name.starts_with("group_") || name.starts_with("negotiator_") ||
           name.ends_with("_prio_factor") || name == "priority_halflife";
}

bool is_standard_daemon(std::string_view name) {
    static const auto all =
        words_of("master collector schedd startd starter shadow tool submit defrag job_router");
    return std::ranges::count(all, name) > 0;
}

/// Empty if `name` has none. A dot in a group's name makes no prefix.
std::string prefix_of(const std::string& name) {
    const std::size_t dot = name.find('.');
    return dot == std::string::npos || name.starts_with("group_") ? "" : name.substr(0, dot);
}

struct OtherNegotiator {
    /// The statement that shows it.
    Macros::Id shown_by = 0;
    /// False if the files have its settings, but not the line that names its program.
    bool is_certain = false;
};

/// By local name.
std::map<std::string, OtherNegotiator> other_negotiators(Macros& macros, const Unsettled& rest) {
    std::map<std::string, OtherNegotiator> found;
    for (const auto& [name, id] : rest) {
        const std::string program = lower_case(macros.written(name));
        if (name == "negotiator" ||
            (program != "$(negotiator)" && !program.ends_with("/condor_negotiator"))) {
            continue;
        }
        found[local_name_of(name, macros)] = {id, true};
        macros.settle(id, Fate::not_mappable, "it makes a second negotiator");
    }
    for (const auto& [name, id] : rest) {
        const std::string prefix = prefix_of(name);
        if (!prefix.empty() && !is_standard_daemon(prefix) &&
            is_negotiator_setting(name.substr(prefix.size() + 1))) {
            found.try_emplace(prefix, OtherNegotiator{id});
        }
    }
    return found;
}

/// Whether `name`, which the first negotiator has not read, is a setting of `groups` or for all.
bool serves_groups(std::string_view name, const std::set<std::string, std::less<>>& groups) {
    if (name == "group_accept_surplus" || name == "group_autoregroup" ||
        name == "group_sort_expr") {
        return !groups.empty();
    }
    constexpr std::array<std::string_view, 5> starts{"group_quota_", "group_quota_dynamic_",
                                                     "group_accept_surplus_", "group_autoregroup_",
                                                     "group_prio_factor_"};
    return std::ranges::any_of(starts, [&](std::string_view start) {
        return name.starts_with(start) && groups.contains(name.substr(start.size()));
    });
}

}  // namespace

std::string local_name_of(std::string_view daemon, Macros& macros) {
    std::string name = lower_case(daemon);
    if (macros.written(name + "_args").find("-local-name") == std::string_view::npos) return name;
    const auto arguments = macros.find(name + "_args").value_or(Given<std::string>{});
    const auto words = words_of(arguments.value, " \t\"'");
    const auto option = std::ranges::find(words, "-local-name");
    if (words.end() - option < 2) return name;
    const bool is_first = name == "negotiator";
    macros.settle(arguments.id, is_first ? Fate::mapped : Fate::not_mappable,
                  is_first ? "settings with its local name as their prefix count"
                           : "it names a second negotiator");
    return lower_case(option[1]);
}

void Translation::settle_other_negotiators() {
    const Unsettled rest = macros.unsettled();
    const auto others = other_negotiators(macros, rest);
    std::set<std::string, std::less<>> groups;
    for (const auto& [name, other] : others) {
        macros.warn(
            "second-negotiator", other.shown_by,
            fmt::format("{0} {1} a second negotiator, whose policy is not imported. Slurm has one "
                        "policy for a cluster: to import that one, set NEGOTIATOR_ARGS = "
                        "-local-name {0} in a copy, and give its nodes a cluster of their own.",
                        name, other.is_certain ? "is" : "has the settings of"));
        const std::string list =
            lower_case(macros.find(name + ".group_names").value_or(Given<std::string>{}).value);
        for (const std::string_view group : words_of(list, list_gaps)) groups.emplace(group);
    }
    for (const auto& [name, id] : rest) {
        if (!others.contains(prefix_of(name)) && !serves_groups(name, groups)) continue;
        macros.settle(id, Fate::not_mappable,
                      "it is for a second negotiator, whose policy is not imported");
    }
}

}  // namespace fairway::htcondor
