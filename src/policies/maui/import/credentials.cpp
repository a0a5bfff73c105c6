// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "policies/maui/import/steps.hpp"

namespace fairway::maui {
namespace {

/// For users to whom no ADEF gives an account.
constexpr std::string_view general_account = "users";

/// The account that a user's ADEF names; empty if there is none.
std::string own_account(MauiSite& site, const Section* user) {
    const Item* const item = user == nullptr ? nullptr : find_item(user->items, "ADEF");
    if (item == nullptr || item->value == default_name) return {};
    const Section* const account = site.section(Kind::account, item->value, item->id);
    if (account == nullptr) return {};
    site.settle(item->id, user->is_default() ? Fate::approximated : Fate::mapped,
                user->is_default() ? "the users that this file names join account " + account->name
                                   : "DefaultAccount=" + account->name);
    return account->name;
}

/// The associations that hold the limits on a user in an account, and then in a class.
std::vector<AccountCommand> pair_associations(const MauiSite& site) {
    constexpr std::size_t most = 100'000;
    std::set<std::tuple<Kind, std::string, std::string>> all;
    std::size_t count = 0;
    for (const auto& [pair, items] : site.pairs) {
        for (const Section* const place : places_of(site, pair)) {
            if (++count > most) {
                const ImportedSetting& setting = site.setting(items.begin()->second.id);
                throw InputError(setting.file, setting.line,
                                 "more than 100,000 pairs of a user and a class or an account "
                                 "have limits; use [USER] for those that all share");
            }
            // A limit in each account is no reason to join them all.
            const bool joins = pair.kind == Kind::job_class || pair.other != default_name;
            if (joins && pair.user != default_name) all.emplace(pair.kind, pair.user, place->name);
        }
    }
    std::vector<AccountCommand> commands;
    commands.reserve(all.size());
    for (const auto& [kind, user, place] : all) {
        commands.push_back({{"add", "user", "name=" + user,
                             (kind == Kind::account ? "account=" : "partition=") + place}});
    }
    return commands;
}

bool is_limit(std::string_view change) {
    return change.starts_with("Grp") || change.starts_with("Max");
}

bool names_default_qos(const MauiSite& site, Kind kind) {
    const auto names_one = [](const Section& one) { return !one.default_qos.empty(); };
    return std::ranges::any_of(site.sections[kind], names_one);
}

void write_access(MauiSite& site, const Section& section, bool decides) {
    if (section.allowed.names.empty()) return;
    const bool is_class = section.scope == Kind::job_class;
    const bool for_all = !section.scope || section.is_default() || is_class;
    const bool is_root = section.scope != Kind::user && lower_case(section.name) == "root";
    std::vector<std::string> names;
    names.reserve(section.allowed.names.size());
    for (const std::string& name : section.allowed.names) names.push_back(site.slurm_qos(name));
    const std::string list = fmt::format("QOS+={}", fmt::join(names, ","));
    const Section& holder = for_all ? site.system : section;
    if (for_all || !is_root) modify(site, holder, list);

    if (const Item* const item = find_item(section.items, "QLIST")) {
        std::string remark;
        if (!section.allowed.mark.empty()) remark = "Slurm's lists only add to each other";
        if (is_class) remark = "Slurm allows them to all, and other partitions deny them";
        if (section.scope == Kind::group && !for_all) {
            remark = "Slurm allows them to account " + lower_case(section.name);
        }
        site.settle(item->id, remark.empty() ? Fate::mapped : Fate::approximated,
                    remark.empty() ? "QList, and " + list : "QList for priority; " + remark);
    }
    const Item* const item = find_item(section.items, "QDEF");
    if (item == nullptr) return;
    if (decides && !is_root) {
        const std::string change = "DefaultQOS=" + site.slurm_qos(section.default_qos);
        modify(site, holder, change);
        site.settle(item->id, Fate::mapped, "QDef, and " + change);
    } else {
        site.settle(item->id, Fate::approximated,
                    fmt::format("QDef={0} for priority; for that QOS's limits and preemption "
                                "a job needs --qos={0}",
                                section.default_qos));
    }
}

}  // namespace

void modify(MauiSite& site, const Section& section, std::string change) {
    std::vector<std::string> words{"modify", "account", "where", "name=root"};
    if (section.scope == Kind::qos || section.scope == Kind::job_class) {
        words[1] = "qos";
        words[3] = "name=" + (section.scope == Kind::qos ? site.slurm_qos(section.name)
                                                         : partition_qos(site, section));
    } else if (section.scope) {
        if (section.scope == Kind::user) words[1] = "user";
        words[3] = section.is_default() ? "parent=root" : "name=" + lower_case(section.name);
        if (section.scope == Kind::user && section.is_default()) words.resize(2);
    }
    words.emplace_back("set");
    // Each run of sacctmgr is slow, so limits on one subject share it. QOS lists have their own,
    // since a DefaultQOS must be in the list already.
    std::vector<AccountCommand>& commands = site.accounts;
    const std::vector<std::string>& last = commands.back().words;
    const bool joins = last.size() > words.size() &&
                       std::equal(words.begin(), words.end(), last.begin()) &&
                       is_limit(last.back()) && is_limit(change);
    if (!joins) commands.push_back({std::move(words)});
    commands.back().words.push_back(std::move(change));
}

void write_credentials(MauiSite& site) {
    const std::string usual = own_account(site, site.find(Kind::user, "DEFAULT"));
    std::set<std::string> account_names;
    std::vector<AccountCommand> users;
    for (const Section& user : site.sections[Kind::user]) {
        if (user.is_default()) continue;
        const std::string own = own_account(site, &user);
        std::string account = own.empty() ? usual : own;
        if (account.empty()) account = general_account;
        account_names.insert(account);
        users.push_back({{"add", "user", "name=" + user.name, "account=" + account}});
        if (own.empty()) continue;
        users.push_back(
            {{"modify", "user", "where", "name=" + user.name, "set", "DefaultAccount=" + own}});
    }
    for (const Kind kind : {Kind::account, Kind::group}) {
        for (const Section& section : site.sections[kind]) {
            if (!section.is_default()) account_names.insert(lower_case(section.name));
        }
    }
    account_names.erase("root");
    std::vector<AccountCommand> accounts;
    accounts.reserve(account_names.size());
    for (const std::string& name : account_names) {
        accounts.push_back({{"add", "account", "name=" + name}});
    }

    std::set<std::string> qos_names{site.slurm_qos("DEFAULT")};
    for (const Section& qos : site.sections[Kind::qos]) qos_names.insert(site.slurm_qos(qos.name));
    for (const Section& job_class : site.sections[Kind::job_class]) {
        qos_names.insert(partition_qos(site, job_class));
    }
    std::vector<AccountCommand> qos;
    for (const std::string& name : qos_names) {
        if (!name.empty() && name != "normal") qos.push_back({{"add", "qos", "name=" + name}});
    }

    site.add_commands(qos, "QOS. Their priorities are in fairway.conf.");
    site.add_commands(accounts, "An account for each of Maui's accounts and groups.");
    site.add_commands(users, "The users that Maui's file names.");
    site.accounts.push_back({{}, "Add all other users here, each with cluster=\"$cluster\"."});
    site.add_commands(pair_associations(site), "For limits on a user in an account or a class.");
}

/// Hands QLIST and QDEF to Slurm, where that cannot overturn Maui's choice. The plugin takes a
/// job's Slurm QOS as the one that it asked for, so a DefaultQOS beats every QDEF.
void write_qos_access(MauiSite& site) {
    const Section* const anyone = site.find(Kind::user, "DEFAULT");
    const bool accounts_decide =
        (anyone == nullptr || anyone->default_qos.empty()) && !names_default_qos(site, Kind::group);
    if (const std::string plain = site.slurm_qos("DEFAULT"); plain != "normal") {
        modify(site, site.system, "QOS+=" + plain);
        modify(site, site.system, "DefaultQOS=" + plain);
    }
    write_access(site, site.system, accounts_decide && !names_default_qos(site, Kind::job_class));
    for (const Section& one : site.sections[Kind::job_class]) write_access(site, one, false);
    for (const Section& one : site.sections[Kind::group]) write_access(site, one, false);
    for (const Section& one : site.sections[Kind::account])
        write_access(site, one, accounts_decide);
    for (const Section& one : site.sections[Kind::user]) write_access(site, one, true);
}

}  // namespace fairway::maui
