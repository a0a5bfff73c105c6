// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>

#include "analysis/lint/lint.hpp"
#include "base/duration.hpp"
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
    if (settings.half_life > Seconds{0} || settings.reset_period != ResetPeriod::none ||
        !review.knows("PriorityUsageResetPeriod") || !usage_counts(review.site)) {
        return;
    }
    bool has_budget = false;
    review.for_each_limits([&](const Limits& limits, const auto&, const auto&, const Qos* qos) {
        has_budget = has_budget || !decaying_budget(limits, qos).empty();
    });
    const bool sees_budgets = review.site.has_limits && review.site.snapshot.whole_tree;
    Finding& finding = review.report(
        "usage-never-fades", review.at("PriorityDecayHalfLife"),
        "with a half-life of 0 and no reset, usage never fades, and a job of years ago weighs "
        "like today's; {}",
        has_budget ? "the site's budgets rely on that, unless they move to QOS with Flags=NoDecay"
        : sees_budgets ? "set PriorityDecayHalfLife=14-0, or a PriorityUsageResetPeriod"
                       : "unless GrpTRESMins budgets rely on that, set PriorityDecayHalfLife=14-0, "
                         "or a PriorityUsageResetPeriod");
    if (has_budget) finding.severity = Severity::note;
}

void check_half_life(Review& review) {
    const Seconds half_life = review.settings.half_life;
    if (half_life == Seconds{0} || !review.knows("PriorityDecayHalfLife") ||
        !report_traits(review.settings).adds_factors || !usage_counts(review.site))
        return;
    // A time limit of a year stands for none, and no half-life should follow it.
    constexpr Seconds endless = std::chrono::days{365};
    Seconds longest = half_life;
    std::string owner;
    const auto consider = [&](Seconds limit, const std::string& name) {
        if (limit <= longest || limit >= endless) return;
        longest = limit;
        owner = name;
    };
    const Cluster& cluster = review.cluster;
    bool unbounded = false;
    for (const Partition& partition : cluster.partitions) {
        Seconds limit = partition.max_time;
        if (partition.qos != no_index) {
            // Its MaxWall may be lower.
            if (!review.site.has_qos || !cluster.qos[partition.qos].defined) continue;
            limit = std::min(limit, cluster.qos[partition.qos].limits.max_wall.value_or(limit));
        }
        unbounded = unbounded || limit >= endless;
        consider(limit, "partition '" + partition.name + "'");
    }
    for (const Qos& qos : cluster.qos) {
        if (unbounded && qos.limits.max_wall)
            consider(*qos.limits.max_wall, "QOS '" + qos.name + "'");
    }
    if (owner.empty()) return;
    review.report("half-life-short", review.at("PriorityDecayHalfLife"),
                  "usage has a half-life of {}, but {} allows jobs of {}, whose start is {:.0f}% "
                  "forgotten before they end; unless usage is meant to fade that fast, make "
                  "PriorityDecayHalfLife at least that long",
                  in_words(half_life), owner, in_words(longest),
                  100 * (1 - remaining_after(longest, {half_life})));
}

}  // namespace

void check_usage(Review& review) {
    check_fading(review);
    check_half_life(review);
}

}  // namespace fairway::lint
