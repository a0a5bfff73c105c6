// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>

#include "analysis/lint/lint.hpp"
#include "base/duration.hpp"
#include "config/slurm_values.hpp"

namespace fairway::lint {
namespace {

void check_partition_priority(Review& review, const Partition& partition) {
    if (const Written* const both = review.written(partition, "Priority")) {
        review.report("partition-priority", both->origin,
                      "Priority={0} also sets PriorityTier={0}, and a higher tier goes first "
                      "whatever the jobs' priorities; write PriorityJobFactor={0}, and "
                      "PriorityTier only if that is meant",
                      both->value);
    } else if (review.written(partition, "PartitionName") == nullptr && partition.tier > 1 &&
               partition.tier == partition.job_factor) {
        review.report("partition-priority", review.site.source,
                      "partition '{0}' has PriorityTier and PriorityJobFactor {1}, as Priority={1} "
                      "sets them, and a higher tier goes first whatever the jobs' priorities; set "
                      "only PriorityJobFactor unless that is meant",
                      partition.name, partition.tier);
    }
}

void check_tiers(Review& review) {
    const std::vector<Partition>& partitions = review.cluster.partitions;
    const std::string_view policy = review.settings.parameters.policy;
    if (report_traits(review.settings).adds_factors || partitions.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax_element(partitions, {}, &Partition::tier);
    if (lowest->tier == highest->tier) return;
    review.report("tier-overrides-policy", review.at(*highest, "PriorityTier"),
                  "partition '{}' has a higher PriorityTier than '{}', so its jobs go first "
                  "whatever policy={} says; make the tiers equal",
                  highest->name, lowest->name, policy);
}

void check_backfill(Review& review) {
    const Seconds period = review.settings.period();
    const std::string_view scheduler = review.value("SchedulerType");
    if (period >= std::chrono::minutes{1} ||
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
        review.report("preempt-within", origin,
                      "PreemptMode=WITHIN{} preempts by priority, but under {} that is a place in "
                      "the queue, so jobs would preempt each other in turn; remove WITHIN",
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
        review.report(rule, origin,
                      "{} is a fixed priority, but under {} a priority is a place in the queue, so "
                      "which jobs get a reservation is left to chance; remove it",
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
                  "INCR_ONLY never lowers a priority, but under {} a job must move back when "
                  "others' turn comes; remove the flag",
                  policy);
}

}  // namespace

void check_scheduler(Review& review) {
    for (const Partition& partition : review.cluster.partitions) {
        check_partition_priority(review, partition);
    }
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
