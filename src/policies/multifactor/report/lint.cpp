// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "base/duration.hpp"
#include "base/wording.hpp"
#include "core/factors.hpp"
#include "policies/multifactor/report/report.hpp"

namespace fairway::multifactor {
namespace {

void say_first_come(Review& review) {
    const std::vector<Partition>& all = review.cluster.partitions;
    const bool tiered = std::ranges::any_of(
        all, [&](const Partition& partition) { return partition.tier != all.front().tier; });
    const std::string_view site_factor = review.value("PrioritySiteFactorPlugin");
    if (!site_factor.empty() && !site_factor.ends_with("none")) return;
    const bool may_have_policy = !review.knows("PriorityParameters") &&
                                 review.site.snapshot.plugin != "priority/multifactor";
    review.report("first-come", review.at("PriorityType"),
                  "no factor has a weight, so {}the queue is first come, first served{}",
                  may_have_policy ? "unless PriorityParameters chooses another policy, " : "",
                  tiered ? " within each PriorityTier" : ", and nobody starves");
}

/// It names no figure, as one that suits most sites would swamp the weights that this one chose.
void check_main_weights(Review& review) {
    const Settings& settings = review.settings;
    if (review.has_no_weight() && !settings.parameters.interleave) return say_first_come(review);
    // Without slurmdbd these two weights are rightly 0.
    if (!has_database(review.site)) return;
    // Where no weight is in sight, the site may have none at all, which is no mistake.
    const Severity severity = review.sets_any_weight() ? Severity::warning : Severity::note;
    if (settings.weights.fair_share == 0 && review.knows("PriorityWeightFairshare")) {
        Finding& finding = review.report(
            "fair-share-weight-zero", review.at("PriorityWeightFairshare"),
            "PriorityWeightFairshare is 0, so {} nothing to a job's priority; if that "
            "is not meant, give it a weight",
            settings.parameters.interleave ? "interleave does" : "shares and usage do");
        if (!settings.parameters.interleave) finding.severity = severity;
    }
    if (settings.weights.age == 0 && review.knows("PriorityWeightAge") && !review.has_no_weight()) {
        Finding& finding = review.report(
            "age-weight-zero", review.at("PriorityWeightAge"),
            "PriorityWeightAge is 0, so waiting does nothing to a job's priority{}",
            review.sets_any_weight()
                ? ", and it can wait for ever; give it a weight below those that must come first"
                : "; that matters only if another factor has a weight");
        finding.severity = severity;
    }
}

/// The priorities that the QOS, the partitions or the associations have.
struct PriorityLevels {
    std::string_view idle_rule;
    std::string_view key;
    std::string_view plural;
    std::uint32_t weight = 0;
    bool normalised = true;
    std::set<std::uint32_t> values;
    /// The first whose priority is above the default, and where that is written.
    std::string owner;
    std::uint32_t priority = 0;
    Origin origin;
};

PriorityLevels qos_levels(const Review& review) {
    PriorityLevels levels{"qos-weight-zero", "PriorityWeightQOS", "QOS",
                          review.settings.weights.qos, review.settings.flags.normalise_qos};
    for (const Qos& qos : review.cluster.qos) {
        // One that is only named may have any priority, and is no evidence that all are equal.
        if (qos.defined || levels.weight == 0) levels.values.insert(qos.priority);
        if (qos.priority == 0 || !levels.owner.empty()) continue;
        levels.owner = "QOS '" + qos.name + "'";
        levels.priority = qos.priority;
        levels.origin = review.at(qos);
    }
    // Under preempt/qos they still decide which job is preempted first.
    if (review.value("PreemptType").ends_with("qos")) levels.owner.clear();
    return levels;
}

PriorityLevels association_levels(const Review& review) {
    PriorityLevels levels{"association-weight-zero", "PriorityWeightAssoc", "associations",
                          review.settings.weights.association,
                          review.settings.flags.normalise_association};
    for (Index at = 0; at < review.cluster.tree.size(); ++at) {
        const Association& row = review.cluster.tree[at];
        if (row.is_user) levels.values.insert(row.priority);
        if (row.priority == 0 || !levels.owner.empty()) continue;
        levels.owner = review.name_of_association(at);
        levels.priority = row.priority;
        levels.origin = review.at_association(at);
    }
    return levels;
}

PriorityLevels partition_levels(const Review& review) {
    PriorityLevels levels{"partition-weight-zero", "PriorityWeightPartition", "partitions",
                          review.settings.weights.partition,
                          review.settings.flags.normalise_partition};
    const bool tiers_are_meant = review.tiers_are_meant();
    for (const Partition& row : review.cluster.partitions) {
        levels.values.insert(row.job_factor);
        const bool from_old_key =
            row.job_factor == row.tier && review.written(row, "PriorityJobFactor") == nullptr;
        if (row.job_factor <= 1 || !levels.owner.empty() || (from_old_key && tiers_are_meant)) {
            continue;
        }
        levels.owner = "partition '" + row.name + "'";
        levels.priority = row.job_factor;
        levels.origin = review.at(row, "PriorityJobFactor");
    }
    return levels;
}

/// Whether a factor that gives a point at most is lost beside the others.
bool is_swamped(const Review& review, double points) {
    return points <= 1 && total_points(weighted_factors(review.site)) >= 100;
}

void check_levels(Review& review, const PriorityLevels& levels) {
    if (levels.values.size() < 2 || !review.knows(levels.key)) return;
    if (levels.weight == 0) {
        if (levels.owner.empty()) return;
        review.report(levels.idle_rule, levels.origin,
                      "{} has priority {}, which adds no points while {} is 0; give that a weight "
                      "if it should",
                      levels.owner, levels.priority, levels.key);
        return;
    }
    if (!levels.normalised) return;
    const std::vector<double> values{levels.values.begin(), levels.values.end()};
    std::size_t closest = 1;
    const auto step = [&](std::size_t at) { return values[at] - values[at - 1]; };
    for (std::size_t at = 2; at < values.size(); ++at) {
        if (step(at) < step(closest)) closest = at;
    }
    const double least = std::ceil(values.back() / step(closest));
    if (levels.weight >= least && !is_swamped(review, levels.weight)) return;
    Finding& finding = review.report(
        "weight-too-small", review.at(levels.key),
        "{}={} puts {} of priority {:.0f} and {:.0f} only {} apart, beside {} from all factors; "
        "priorities are whole numbers, so raise it to {:.0f} or more, and far more if it should "
        "count beside the others",
        levels.key, levels.weight, levels.plural, values[closest - 1], values[closest],
        levels.weight == least
            ? "1 point"
            : in_figures(levels.weight * step(closest) / values.back()) + " points",
        in_figures(total_points(weighted_factors(review.site))), std::max(least, 2.0));
    if (review.knows("PriorityFlags")) return;
    finding.severity = Severity::note;
    finding.message += ", unless PriorityFlags has a NO_NORMAL entry for it";
}

/// The factors that have no levels, but any value from 0 to 1.
void check_smooth_factors(Review& review) {
    const Settings& settings = review.settings;
    if (settings.weights.size == 0 && review.knows("PriorityWeightJobSize") &&
        settings.favor_small) {
        review.report("size-weight-zero", review.at("PriorityFavorSmall"),
                      "PriorityFavorSmall does nothing while PriorityWeightJobSize is 0; remove "
                      "it, or give that a weight");
    }
    for (const WeightedFactor& factor : weighted_factors(review.site)) {
        const bool is_smooth = factor.kind == TermKind::tres
                                   ? settings.flags.normalise_tres && review.knows("PriorityFlags")
                                   : factor.kind == TermKind::size ||
                                         factor.kind == TermKind::age ||
                                         factor.kind == TermKind::fair_share;
        const Origin origin = review.at(factor.key);
        const bool is_reported = std::ranges::any_of(review.findings, [&](const Finding& one) {
            return one.rule ==
                       (factor.kind == TermKind::age ? "age-negligible" : "fair-share-coarse") &&
                   one.origin.file == origin.file && one.origin.line == origin.line;
        });
        if (!is_smooth || is_reported || !is_swamped(review, std::abs(factor.points))) continue;
        review.report("weight-too-small", origin,
                      "{} gives {} at most one point of {}, and priorities are whole numbers, so "
                      "it tells no jobs apart; raise it, or set it to 0",
                      factor.key, factor.name,
                      in_figures(total_points(weighted_factors(review.site))));
    }
}

void check_rank_worth(Review& review) {
    const Settings& settings = review.settings;
    if (settings.flags.algorithm != Algorithm::fair_tree || settings.parameters.interleave) return;
    const Weights weights = weights_in_force(review.site);
    const double users = ranked_users(review.site);
    // A few ranks to a point are lost only where the points are few.
    if (weights.fair_share > 0 && review.knows("PriorityFlags") &&
        (weights.fair_share < 100 ? users > weights.fair_share
                                  : users >= 10.0 * weights.fair_share)) {
        review.report("fair-share-coarse", review.at("PriorityWeightFairshare"),
                      "priorities are whole numbers, so a weight of {} cannot tell {} ranks apart; "
                      "raise PriorityWeightFairshare to at least that, and the others in step",
                      weights.fair_share, in_figures(users));
    }
    if (weights.age == 0) return;
    // Up to 100 to 1, age is a common tie-breaker. With no tree, take a site of under 1,000 users.
    const double ratio = static_cast<double>(weights.fair_share) / weights.age;
    if (users > 0 ? ratio <= std::max(users, 100.0) : ratio < 1000) return;
    Finding& finding = review.report(
        "age-negligible", review.at("PriorityWeightAge"),
        "the longest wait{} is worth {} points, less than one rank of fair share {}, so it "
        "never lets a job pass another user's; raise PriorityWeightAge, say to {}, and lower "
        "PriorityWeightFairshare by as much",
        review.knows("PriorityMaxAge") ? " (" + in_words(settings.max_age) + ")" : "",
        in_figures(weights.age),
        users > 0 ? fmt::format("({} points among {} users)",
                                in_figures(weights.fair_share / users), in_figures(users))
                  : fmt::format("at a site with under {} users", in_figures(ratio)),
        weights.fair_share / 10);
    if (review.knows("PriorityFlags")) return;
    finding.severity = Severity::note;
    finding.message.insert(0, "if the site uses Fair Tree, ");
}

void check_sum(Review& review) {
    const std::vector<WeightedFactor> factors = weighted_factors(review.site);
    const double total = total_points(factors);
    if (total <= highest_priority) return;
    review.report(
        "weights-overflow", review.at(factors.front().key),
        "the factors can add up to {}, but priorities saturate at {}, where the best jobs "
        "all tie; divide every weight by {:.0f} or more",
        in_figures(total), in_figures(highest_priority), std::ceil(total / highest_priority));
}

}  // namespace

void lint(Review& review) {
    if (!review.site.snapshot.has_settings) return;
    check_main_weights(review);
    check_levels(review, qos_levels(review));
    check_levels(review, association_levels(review));
    check_levels(review, partition_levels(review));
    check_rank_worth(review);
    check_smooth_factors(review);
    check_sum(review);
}

}  // namespace fairway::multifactor
