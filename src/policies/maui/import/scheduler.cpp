// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "policies/maui/import/steps.hpp"

namespace fairway::maui {
namespace {

/// Returns what SchedulerParameters needs for it.
std::vector<std::string> write_cycle(MauiSite& site) {
    std::string parameters = "policy=maui";
    std::vector<std::string> needs;
    const Item* const item = site.parameter("RMPOLLINTERVAL");
    if (const auto span = site.time(item)) {
        const Seconds period = std::clamp<Seconds>(*span, Seconds{1}, std::chrono::days{1});
        const std::string entry = fmt::format("calc_period={}", period.count());
        parameters += ',' + entry;
        // Each cycle that changes a priority would otherwise end a backfill pass.
        needs.emplace_back("bf_continue");
        site.carry_over(item->id, entry, "it times priorities, not scheduling");
    }
    site.set_in_slurm("PriorityType", "priority/fairway");
    site.set_in_slurm("PriorityParameters", parameters);
    return needs;
}

void write_backfill(MauiSite& site, std::vector<std::string> parameters) {
    if (const Item* const item = site.parameter("BACKFILLPOLICY")) {
        const bool off = item->value == "NONE" || item->value == "OFF";
        const std::string type = off ? "sched/builtin" : "sched/backfill";
        site.set_in_slurm("SchedulerType", type);
        if (off || item->value == "FIRSTFIT" || is_true(item->value)) {
            site.settle(item->id, Fate::mapped, "SchedulerType=" + type);
        } else {
            site.settle(item->id, Fate::not_mappable,
                        "backfill is on, but Slurm's always goes by priority, like FIRSTFIT");
        }
    }
    const Item* const item = site.parameter("BACKFILLDEPTH");
    if (const auto depth = site.integer(item)) {
        constexpr std::int64_t deepest = 1'000'000;
        parameters.push_back(fmt::format(
            "bf_max_job_test={}", depth->value > 0 ? std::min(depth->value, deepest) : deepest));
        site.carry_over(item->id, parameters.back());
    }
    if (parameters.empty()) return;
    site.set_in_slurm("SchedulerParameters", fmt::to_string(fmt::join(parameters, ",")));
}

void write_preemption(MauiSite& site, bool preempts) {
    const Item* const item = site.parameter("PREEMPTPOLICY");
    if (!preempts) {
        if (item != nullptr) site.settle(item->id, Fate::not_mappable, "no QOS preempts another");
        return;
    }
    const std::string wanted = item == nullptr ? "REQUEUE" : item->value;
    const std::string mode = wanted == "SUSPEND" ? "SUSPEND,GANG" : "REQUEUE";
    site.set_in_slurm("PreemptType", "preempt/qos");
    site.set_in_slurm("PreemptMode", mode);
    if (item == nullptr) return;
    site.settle(item->id, wanted == "SUSPEND" || wanted == mode ? Fate::mapped : Fate::approximated,
                "PreemptMode=" + mode);
}

void write_overrun(MauiSite& site) {
    const Item* const item = site.parameter("JOBMAXOVERRUN");
    const auto span = site.time(item);
    if (!span) return;
    constexpr std::int64_t longest = 65533;
    const std::int64_t minutes = std::chrono::ceil<std::chrono::minutes>(*span).count();
    const std::string value = minutes > longest ? "UNLIMITED" : std::to_string(minutes);
    site.put(item->id, site.slurm.emplace_back().assignments, "OverTimeLimit", value);
}

void write_enforcement(MauiSite& site) {
    const auto is_comment = [](const AccountCommand& one) { return one.words.empty(); };
    const bool needs_users = site.parameter("FSUSERWEIGHT") != nullptr;
    if (!needs_users && std::ranges::all_of(site.accounts, is_comment)) return;
    site.set_in_slurm(
        "AccountingStorageEnforce", "limits,qos",
        "Needs slurmdbd, and accounts.sh to have run. Users that it lacks cannot submit.");
    site.warn("add-users", 0,
              "Maui took any user, but Slurm knows a job's user, account and QOS from its "
              "association. Add each user with sacctmgr add user NAME account=ACCOUNT "
              "cluster=CLUSTER, then run accounts.sh again.");
}

}  // namespace

void write_scheduler(MauiSite& site, bool preempts) {
    write_backfill(site, write_cycle(site));
    write_preemption(site, preempts);
    write_overrun(site);
    write_enforcement(site);
}

}  // namespace fairway::maui
