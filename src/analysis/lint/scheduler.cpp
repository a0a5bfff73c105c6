// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>

#include "analysis/lint/lint.hpp"
#include "base/duration.hpp"
#include "config/slurm_values.hpp"

namespace fairway::lint {
namespace {

void check_partition_priority(Review& review, const Partition& partition) {
    const Written* const both = review.written(partition, "Priority");
    const bool has_line = review.written(partition, "PartitionName") != nullptr;
    if (partition.tier == 1 ||
        (has_line ? both == nullptr
                  : partition.tier == 0 || partition.tier != partition.job_factor)) {
        return;
    }
    const bool weightless =
        review.knows("PriorityWeightPartition") && review.settings.weights.partition == 0;
    Finding& finding = review.report(
        "partition-priority", has_line ? both->origin : review.site.source,
        "{0}Priority={1} also sets PriorityTier={1}, and a higher tier goes first whatever the "
        "jobs' priorities; if that is meant, {2}, and if not, only PriorityJobFactor={1}{3}",
        has_line ? ""
                 : fmt::format("partition '{}' has the same tier and job factor: ", partition.name),
        partition.tier,
        weightless ? "write PriorityTier" : "write both PriorityTier and PriorityJobFactor",
        weightless ? " with a PriorityWeightPartition" : "");
    if (review.knows("PreemptType")) return;
    finding.severity = Severity::note;
    finding.message += "; preempt/partition_prio needs the tier";
}

void check_tiers(Review& review) {
    const std::vector<Partition>& partitions = review.cluster.partitions;
    if (partitions.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax_element(partitions, {}, &Partition::tier);
    if (lowest->tier == highest->tier || review.preempts_by_tier()) return;
    const bool adds_factors = report_traits(review.settings).adds_factors;
    if (!adds_factors || !review.tiers_are_meant()) {
        for (const Partition& partition : partitions) check_partition_priority(review, partition);
    }
    if (adds_factors || !review.knows("PreemptType")) return;
    review.report("tier-overrides-policy", review.at(*highest, "PriorityTier"),
                  "partition '{}' has a higher PriorityTier than '{}', so its jobs go first "
                  "whatever policy={} says; unless that is meant, make the tiers equal",
                  highest->name, lowest->name, review.settings.parameters.policy);
}

void check_backfill(Review& review) {
    const Seconds period = review.settings.period();
    const std::string_view scheduler = review.value("SchedulerType");
    if (period >= std::chrono::minutes{1} || !review.knows("SchedulerParameters") ||
        !review.knows("SchedulerType") ||
        (!scheduler.empty() && !scheduler.ends_with("backfill")) ||
        list_has(review.value("SchedulerParameters"), "bf_continue")) {
        return;
    }
    review.report("backfill-starved", review.at("PriorityParameters"),
                  "priorities change every {}, and each change makes backfill give up its pass, so "
                  "it never reaches far into the queue; add bf_continue to SchedulerParameters",
                  in_words(period));
}

/// Under these policies a priority is a place in the queue, and moves whenever the queue does.
void check_absolute_readers(Review& review) {
    const Parameters& parameters = review.settings.parameters;
    if (!report_traits(review.settings).ranks_by_position) return;
    const std::string policy = parameters.interleave ? "interleave" : "policy=" + parameters.policy;
    const auto preempts = [&](const Origin& origin, const std::string& whose) {
        review.report(
            "preempt-within", origin,
            "PreemptMode=WITHIN{0} preempts by priority, but under {1} that is a place in "
            "the queue, so jobs would preempt each other in turn; remove either WITHIN or {1}",
            whose, policy);
    };
    if (list_has(review.value("PreemptMode"), "WITHIN")) {
        preempts(review.at("PreemptMode"), "");
    } else {
        for (const Index at : review.site.snapshot.queue_rules.preempt_within) {
            const Qos& qos = review.cluster.qos[at];
            preempts(review.at(qos), " on QOS '" + qos.name + "'");
        }
    }
    const auto reserves = [&](std::string_view rule, const Origin& origin,
                              const std::string& what) {
        review.report(
            rule, origin,
            "{0} is a fixed priority, but under {1} a priority is a place in the queue, so "
            "which jobs get a reservation is left to chance; remove either it or {1}",
            what, policy);
    };
    if (list_has(review.value("SchedulerParameters"), "bf_min_prio_reserve")) {
        reserves("min-prio-reserve", review.at("SchedulerParameters"), "bf_min_prio_reserve");
    }
    review.for_each_limits(
        [&](const Limits& limits, const std::string& owner, const Origin& origin, const Qos*) {
            if (limits.min_priority.value_or(0) == 0) return;
            reserves("min-prio-threshold", origin, "the MinPrioThreshold of " + owner);
        });
    if (!review.settings.flags.increase_only) return;
    review.report("incr-only", review.at("PriorityFlags"),
                  "INCR_ONLY never lowers a priority, but under {0} a job must move back when "
                  "others' turn comes; remove either the flag or {0}",
                  policy);
}

}  // namespace

void check_scheduler(Review& review) {
    check_tiers(review);
    check_backfill(review);
    check_absolute_readers(review);
    if (!list_has(review.value("SchedulerParameters"), "enable_user_top")) return;
    review.report("user-top", review.at("SchedulerParameters"),
                  "with enable_user_top, a user who is granted a negative nice value for one job "
                  "can pass it to any other with 'scontrol top', and so jump the queue; remove "
                  "it, or grant none");
}

}  // namespace fairway::lint
