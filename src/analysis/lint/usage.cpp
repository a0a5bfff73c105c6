// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>

#include "analysis/lint/lint.hpp"
#include "base/duration.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "config/slurm_values.hpp"
#include "core/decay.hpp"
#include "rules/in_force.hpp"

namespace fairway::lint {
namespace {

void check_fading(Review& review) {
    const Settings& settings = review.settings;
    if (settings.reset_period == ResetPeriod::now) {
        review.report("reset-now", review.at("PriorityUsageResetPeriod"),
                      "PriorityUsageResetPeriod=NOW erases all usage at every restart and "
                      "reconfigure; set it back to NONE");
    }
    if (settings.half_life > Seconds{0} || settings.reset_period != ResetPeriod::none) return;
    const Origin origin = review.at("PriorityDecayHalfLife");
    if (review.site.whole_config && review.value("PriorityUsageResetPeriod").empty()) {
        review.report("bad-value", origin,
                      "Slurm will not start with PriorityDecayHalfLife=0 and no "
                      "PriorityUsageResetPeriod; set a half-life such as 14-0, or a reset period");
    }
    if (!usage_counts(review.site)) return;
    review.report("usage-never-fades", origin,
                  "with a half-life of 0 and no reset, usage never fades, and a job of years ago "
                  "weighs like today's; set PriorityDecayHalfLife=14-0, or a "
                  "PriorityUsageResetPeriod");
}

void check_half_life(Review& review) {
    const Seconds half_life = review.settings.half_life;
    if (half_life == Seconds{0} || !report_traits(review.settings).adds_factors ||
        !usage_counts(review.site))
        return;
    Seconds longest = half_life;
    std::string owner;
    const auto consider = [&](Seconds limit, const std::string& name) {
        if (limit <= longest || limit >= unlimited_time) return;
        longest = limit;
        owner = name;
    };
    const Cluster& cluster = review.cluster;
    bool unbounded = cluster.partitions.empty();
    for (const Partition& partition : cluster.partitions) {
        Seconds limit = partition.max_time;
        if (partition.qos != no_index) {
            limit = std::min(limit, cluster.qos[partition.qos].limits.max_wall.value_or(limit));
        }
        unbounded = unbounded || limit >= unlimited_time;
        consider(limit, "partition '" + partition.name + "'");
    }
    for (const Qos& qos : cluster.qos) {
        if (unbounded && qos.limits.max_wall)
            consider(*qos.limits.max_wall, "QOS '" + qos.name + "'");
    }
    if (owner.empty()) return;
    review.report("half-life-short", review.at("PriorityDecayHalfLife"),
                  "usage has a half-life of {}, but {} allows jobs of {}, whose start is {:.0f}% "
                  "forgotten before they end; make PriorityDecayHalfLife at least that long",
                  in_words(half_life), owner, in_words(longest),
                  100 * (1 - remaining_after(longest, {half_life})));
}

bool is_gpu(std::string_view tres) {
    return tres == "gres/gpu" || tres.starts_with("gres/gpu:");
}

void check_gpus(Review& review, const Partition& partition) {
    const std::vector<std::string>& tres = review.cluster.tres;
    std::uint64_t gpus = 0;
    for (std::size_t at = 0; at < tres.size(); ++at) {
        if (!is_gpu(tres[at])) continue;
        if (at < partition.billing_weights.size() && partition.billing_weights[at] != 0) return;
        if (at < partition.tres.size()) gpus = std::max(gpus, partition.tres[at]);
    }
    // A weight of 0 that is spelt out is meant.
    const Written* const weights = review.written(partition, "TRESBillingWeights");
    if (gpus == 0 ||
        (weights != nullptr && lower_case(weights->value).find("gres/gpu") != std::string::npos)) {
        return;
    }
    review.report("free-gpus", review.at(partition, "TRESBillingWeights"),
                  "the {} GPUs of partition '{}' are free: a job's usage does not count them; give "
                  "them a weight, as in TRESBillingWeights=\"CPU=1,GRES/gpu=16\"{}",
                  gpus, partition.name,
                  list_has(review.value("AccountingStorageTRES"), "gres/gpu")
                      ? ""
                      : ", and add gres/gpu to AccountingStorageTRES");
}

/// The controller tells of no GPU that it does not track.
void check_untracked_gpus(Review& review) {
    const std::vector<std::string>& tres = review.cluster.tres;
    if (review.site.has_node_lines || !review.knows("AccountingStorageTRES") ||
        !list_has(review.value("GresTypes"), "gpu") || std::ranges::any_of(tres, is_gpu)) {
        return;
    }
    review.report("free-gpus", review.at("GresTypes"),
                  "GPUs are free: a job's usage does not count them; add gres/gpu to "
                  "AccountingStorageTRES, and weigh it in the partitions' TRESBillingWeights");
}

void check_memory_weight(Review& review, const Partition& partition) {
    const std::vector<double>& weights = partition.billing_weights;
    if (weights.size() <= tres_index::memory || !(weights[tres_index::cpu] > 0)) return;
    const double cpus = weights[tres_index::memory] * 1024 / weights[tres_index::cpu];
    if (cpus < 100) return;
    review.report("memory-per-megabyte", review.at(partition, "TRESBillingWeights"),
                  "Mem={0:g} is per megabyte, so a gigabyte is billed like {1} CPUs; write "
                  "Mem={0:g}G",
                  weights[tres_index::memory], in_figures(cpus));
}

}  // namespace

void check_usage(Review& review) {
    check_fading(review);
    check_half_life(review);
    const bool bills = report_traits(review.settings).adds_factors && has_database(review.site);
    if (bills) check_untracked_gpus(review);
    for (const Partition& partition : review.cluster.partitions) {
        if (bills) check_gpus(review, partition);
        check_memory_weight(review, partition);
    }
}

}  // namespace fairway::lint
