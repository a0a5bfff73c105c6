// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "model/credentials.hpp"
#include "policies/htcondor/import/translation.hpp"
#include "policies/htcondor/rank/pool.hpp"

namespace fairway::htcondor {
namespace {

bool has_settings(const Macros& macros, std::string_view group) {
    const auto settings = {"QUOTA", "QUOTA_DYNAMIC", "ACCEPT_SURPLUS", "AUTOREGROUP",
                           "PRIO_FACTOR"};
    return std::ranges::any_of(settings, [&](const char* setting) {
        return macros.defined(fmt::format("GROUP_{}_{}", setting, group));
    });
}

/// The groups that can become accounts, as written, each after its parent.
std::vector<std::string> usable_groups(Macros& macros, const Given<std::string>& names) {
    std::map<std::string, std::string_view> listed;
    bool in_comment = false;
    for (const std::string_view name : words_of(names.value, list_gaps)) {
        in_comment = in_comment || name.starts_with('#');
        if (in_comment && !has_settings(macros, name)) continue;
        listed.emplace(lower_case(name), name);
    }
    if (in_comment) {
        macros.warn(
            "comment-after-value", names.id,
            "HTCondor takes a # after a value as part of it, so the words after it are groups "
            "there. The import keeps those that have settings. Give the comment its own line.");
    }
    std::vector<std::string> groups;
    std::set<std::string> kept;
    std::vector<std::string> orphans;
    std::vector<std::string> misnamed;
    for (const auto& [account, name] : listed) {
        const std::size_t dot = account.rfind('.');
        if (!is_slurm_name(account) || account == "root" || account == "default") {
            misnamed.push_back(excerpt(name));
        } else if (dot != std::string::npos && !kept.contains(account.substr(0, dot))) {
            orphans.push_back(excerpt(name));
        } else {
            kept.insert(account);
            groups.emplace_back(name);
        }
    }
    if (!orphans.empty()) {
        macros.warn("group-without-parent", names.id,
                    fmt::format("A group whose parent is not listed is dropped, as in HTCondor: "
                                "{}. List the parent.",
                                fmt::join(orphans, ", ")));
    }
    if (!misnamed.empty()) {
        macros.warn(
            "group-name-unusable", names.id,
            fmt::format(
                "These cannot be the names of accounts, so they are left out: {}. Rename them.",
                fmt::join(misnamed, ", ")));
    }
    macros.settle(names.id, misnamed.empty() ? Fate::mapped : Fate::approximated,
                  fmt::format("Group lines and accounts: {}", groups.size()));
    return groups;
}

void map_flags(Translation& work, Record& line, const std::string& suffix) {
    for (const auto& [setting, key] : {std::pair{"GROUP_ACCEPT_SURPLUS", "AcceptSurplus"},
                                       std::pair{"GROUP_AUTOREGROUP", "Autoregroup"}}) {
        if (const auto given = work.boolean(setting + suffix))
            work.macros.put(given->id, line, key, given->value ? "yes" : "no");
    }
}

Record group_line(Translation& work, const std::string& name) {
    Record line{{"Group", name}};
    if (const auto quota = work.number("GROUP_QUOTA_" + name, most_cpus)) {
        work.macros.put(quota->id, line, "Quota", number_text(quota->value));
        if (const auto unused = work.macros.find("GROUP_QUOTA_DYNAMIC_" + name)) {
            work.macros.settle(unused->id, Fate::no_effect,
                               "the group has a static quota too, which wins");
        }
    } else if (const auto part = work.number("GROUP_QUOTA_DYNAMIC_" + name, 1)) {
        work.macros.put(part->id, line, "DynamicQuota", number_text(part->value));
    }
    map_flags(work, line, '_' + name);
    if (const auto factor = work.factor("GROUP_PRIO_FACTOR_" + name)) {
        line.push_back({"Factor", number_text(factor->value)});
        work.macros.settle(factor->id, Fate::approximated,
                           fmt::format("Factor={}, for all of the group's users; HTCondor gave it "
                                       "only to those it had not seen before",
                                       line.back().value));
    }
    return line;
}

void warn_of_misreadings(Translation& work, Macros::Id names) {
    const Config& config = work.config;
    for (const Group& group : std::span{config.groups}.subspan(1)) {
        if (config.oversubscription && !group.children.empty() && group.quota > 0) {
            work.macros.warn("oversubscription", names,
                             "Oversubscription is on, as by default: a group keeps the quota that "
                             "it also gives to its subgroups, so allocations can add up to more "
                             "than the pool. Write Oversubscription=no for strict parts.");
        }
        if (!group.factor) continue;
        const Macros::Id where = work.macros.find("GROUP_PRIO_FACTOR_" + group.name).value().id;
        if (!group.autoregroup) {
            work.macros.warn("factor-orders-no-groups", where,
                             "A factor compares users, and never makes their group go sooner. "
                             "Groups go by quota and GroupSortExpr.");
        }
        if (std::ranges::any_of(group.children,
                                [&](Index child) { return !config.groups[child].factor; })) {
            work.macros.warn("factor-not-inherited", where,
                             "Subgroups do not inherit this factor, so their users have the "
                             "default. Give each its own.");
        }
    }
}

}  // namespace

void Translation::add_groups() {
    const auto names = macros.find("GROUP_NAMES");
    const std::vector<std::string> groups =
        names ? usable_groups(macros, *names) : std::vector<std::string>{};
    if (!groups.empty()) {
        Record defaults{{"Group", "DEFAULT"}};
        map_flags(*this, defaults, "");
        import.policy.push_back({.comment = "Each group is the account of that name."});
        if (defaults.size() > 1) import.policy.push_back({.assignments = std::move(defaults)});
    }
    for (const std::string& name : groups)
        import.policy.push_back({.assignments = group_line(*this, name)});

    try {
        config = parse_config(import.tables(""));
    } catch (const InputError& failure) {
        macros.fail(names.value().id, failure.cause());
    }
    if (names) warn_of_misreadings(*this, names->id);
}

void Translation::add_accounts() {
    if (config.groups.size() == 1) return;
    const Macros::Id names = macros.find("GROUP_NAMES").value().id;
    // A quota that is the same in two vast pools does not depend on the pool.
    constexpr double vast = 1e15;
    const auto quotas = assign_quotas(config, facts.cpus ? *facts.cpus : vast);
    const auto others = facts.cpus ? quotas : assign_quotas(config, 2 * vast);
    std::vector<bool> regroups(config.groups.size());
    for (std::size_t at = regroups.size(); at-- > 1;) {
        if (regroups[at] || config.groups[at].autoregroup)
            regroups[at] = regroups[config.groups[at].parent] = true;
    }

    std::vector<AccountCommand> accounts;
    std::vector<AccountCommand> limits;
    std::vector<std::string> stopped;
    for (Index at = 1; at < config.groups.size(); ++at) {
        const Group& group = config.groups[at];
        const std::string account = lower_case(group.name);
        const std::string parent =
            group.parent == 0 ? "root" : lower_case(config.groups[group.parent].name);
        accounts.push_back({{"add", "account", "name=" + account, "parent=" + parent}});
        if (group.accepts_surplus || regroups[at]) continue;
        const bool known = quotas[at].subtree_quota == others[at].subtree_quota;
        if (!facts.cpus && !(known && config.oversubscription)) {
            macros.warn("pool-size-unknown", names,
                        "A group that accepts no surplus needs a GrpTRES limit, and some of these "
                        "depend on the size of the pool. Import again with --cpus, or such groups "
                        "can take CPUs that would stay idle.");
        }
        if (!known) continue;
        const double cpus = whole_cpus(quotas[at].subtree_quota);
        if (cpus == 0) stopped.push_back(group.name);
        limits.push_back({.words = {"modify", "account", "where", "name=" + account, "set",
                                    "GrpTRES=cpu=" + number_text(cpus)}});
    }
    if (!stopped.empty()) {
        macros.warn("group-never-runs", names,
                    fmt::format("With no whole CPU of quota and no surplus, these run nothing, as "
                                "in HTCondor: {}. Give them a quota or AcceptSurplus.",
                                fmt::join(stopped, ", ")));
    }
    import.add_commands(accounts, "An account for each group.");
    import.add_commands(limits, "These accept no surplus, and only a limit can keep a CPU idle.");
    sets_limits = !limits.empty();
}

}  // namespace fairway::htcondor
