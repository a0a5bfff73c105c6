// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "policies/maui/import/steps.hpp"

namespace fairway::maui {
namespace {

void set_in_slurm(Site& site, std::string key, std::string value, std::string comment = "") {
    site.import.slurm.push_back({{{std::move(key), std::move(value)}}, std::move(comment)});
}

/// Returns what SchedulerParameters needs for it.
std::vector<std::string> write_cycle(Site& site) {
    std::string parameters = "policy=maui";
    std::vector<std::string> needs;
    const Item* const item = find_item(site.parameters, "RMPOLLINTERVAL");
    if (const auto span = item == nullptr ? std::nullopt : site.time(*item)) {
        const Seconds period = std::clamp<Seconds>(*span, Seconds{1}, std::chrono::days{1});
        const std::string entry = fmt::format("calc_period={}", period.count());
        parameters += ',' + entry;
        // Each cycle that changes a priority would otherwise end a backfill pass.
        needs.emplace_back("bf_continue");
        site.judge(item->id, Fate::approximated, entry + "; it times priorities, not scheduling");
    }
    set_in_slurm(site, "PriorityType", "priority/fairway");
    set_in_slurm(site, "PriorityParameters", parameters);
    return needs;
}

void write_backfill(Site& site, std::vector<std::string> parameters) {
    if (const Item* const item = find_item(site.parameters, "BACKFILLPOLICY")) {
        const bool off = item->value == "NONE" || item->value == "OFF";
        const std::string type = off ? "sched/builtin" : "sched/backfill";
        set_in_slurm(site, "SchedulerType", type);
        if (off || item->value == "FIRSTFIT" || is_true(item->value)) {
            site.judge(item->id, Fate::mapped, "SchedulerType=" + type);
        } else {
            site.judge(item->id, Fate::not_mappable,
                       "backfill is on, but Slurm's always goes by priority, like FIRSTFIT");
        }
    }
    if (const Item* const item = find_item(site.parameters, "BACKFILLDEPTH")) {
        if (const auto depth = site.integer(*item)) {
            constexpr std::int64_t deepest = 1'000'000;
            parameters.push_back(
                fmt::format("bf_max_job_test={}",
                            depth->value > 0 ? std::min(depth->value, deepest) : deepest));
            site.judge(item->id, Fate::mapped, parameters.back());
        }
    }
    if (parameters.empty()) return;
    set_in_slurm(site, "SchedulerParameters", fmt::format("{}", fmt::join(parameters, ",")));
}

void write_preemption(Site& site, bool preempts) {
    const Item* const item = find_item(site.parameters, "PREEMPTPOLICY");
    if (!preempts) {
        if (item == nullptr) return;
        site.judge(item->id, Fate::not_mappable, "no QOS preempts another");
        return;
    }
    const std::string wanted = item == nullptr ? "REQUEUE" : item->value;
    const std::string mode = wanted == "SUSPEND" ? "SUSPEND,GANG" : "REQUEUE";
    set_in_slurm(site, "PreemptType", "preempt/qos");
    set_in_slurm(site, "PreemptMode", mode);
    if (item == nullptr) return;
    site.judge(item->id, wanted == "SUSPEND" || wanted == mode ? Fate::mapped : Fate::approximated,
               "PreemptMode=" + mode);
}

void write_overrun(Site& site) {
    const Item* const item = find_item(site.parameters, "JOBMAXOVERRUN");
    const auto span = item == nullptr ? std::nullopt : site.time(*item);
    if (!span) return;
    constexpr std::int64_t longest = 65533;
    const std::int64_t minutes = std::chrono::ceil<std::chrono::minutes>(*span).count();
    const std::string value = minutes > longest ? "UNLIMITED" : std::to_string(minutes);
    set_in_slurm(site, "OverTimeLimit", value);
    site.judge(item->id, Fate::mapped, "OverTimeLimit=" + value);
}

void write_enforcement(Site& site) {
    const std::vector<AccountCommand>& commands = site.import.accounts;
    const Item* const by_user = find_item(site.parameters, "FSUSERWEIGHT");
    if (by_user == nullptr && std::all_of(commands.begin(), commands.end(),
                                          [](const auto& one) { return one.words.empty(); })) {
        return;
    }
    set_in_slurm(site, "AccountingStorageEnforce", "limits,qos",
                 "Needs slurmdbd, and accounts.sh to have run. Users that it lacks cannot submit.");
    site.warn("add-users", 0,
              "Maui took any user, but Slurm knows a job's user, account and QOS from its "
              "association. Add each user with sacctmgr add user NAME account=ACCOUNT "
              "cluster=CLUSTER, then run accounts.sh again.");
}

}  // namespace

void write_scheduler(Site& site, bool preempts) {
    write_backfill(site, write_cycle(site));
    write_preemption(site, preempts);
    write_overrun(site);
    write_enforcement(site);
}

}  // namespace fairway::maui
