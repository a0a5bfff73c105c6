// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cmath>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "core/factors.hpp"
#include "policies/multifactor/report/report.hpp"

namespace fairway::multifactor {
namespace {

void check_main_weights(Review& review) {
    const SiteView& site = review.site;
    const auto& config = site.snapshot.config;
    const bool about_priorities =
        site.whole_config || std::ranges::any_of(config, [](const Assignment& one) {
            return lower_case(one.key).starts_with("priority");
        });
    // Without slurmdbd these two weights are rightly 0, unless nothing else orders the jobs.
    if (!about_priorities || (!has_database(site) && review.sets_any_weight())) return;
    const std::string_view needs = has_database(site) ? "" : ", and set up slurmdbd";
    const Settings& settings = review.settings;
    if (settings.weights.fair_share == 0) {
        review.report("fair-share-weight-zero", review.at("PriorityWeightFairshare"),
                      "PriorityWeightFairshare is 0, so {} nothing to a job's priority; give it a "
                      "weight such as 100000{}",
                      settings.parameters.interleave ? "interleave does" : "shares and usage do",
                      needs);
    }
    if (settings.weights.age == 0) {
        review.report("age-weight-zero", review.at("PriorityWeightAge"),
                      "PriorityWeightAge is 0, so waiting does nothing to a job's priority, and "
                      "it can wait for ever; give it a weight such as 10000{}",
                      needs);
    }
}

/// Of each kind, only the first that has a priority is reported.
void check_idle_priorities(Review& review) {
    const Cluster& cluster = review.cluster;
    const Weights& weights = review.settings.weights;
    const auto idle = [&](std::string_view rule, std::string_view key, const std::string& owner,
                          std::uint32_t priority, const Origin& origin) {
        if (!review.knows(key) && !review.knows("PriorityType")) return;
        review.report(rule, origin,
                      "{} has priority {}, which does nothing while {} is 0; give that a weight",
                      owner, priority, key);
    };
    const auto has_priority = [](const auto& row) { return row.priority != 0; };
    const auto qos = std::ranges::find_if(cluster.qos, has_priority);
    if (weights.qos == 0 && qos != cluster.qos.end()) {
        idle("qos-weight-zero", "PriorityWeightQOS", "QOS '" + qos->name + "'", qos->priority,
             review.at(*qos));
    }
    const auto association = std::ranges::find_if(cluster.tree, has_priority);
    if (weights.association == 0 && association != cluster.tree.end()) {
        const auto at = static_cast<Index>(association - cluster.tree.begin());
        idle("association-weight-zero", "PriorityWeightAssoc", review.name_of_association(at),
             association->priority, review.at_association(at));
    }
    const auto has_factor = [](const Partition& row) { return row.job_factor > 1; };
    const auto row = std::ranges::find_if(cluster.partitions, has_factor);
    if (weights.partition == 0 && row != cluster.partitions.end()) {
        idle("partition-weight-zero", "PriorityWeightPartition", "partition '" + row->name + "'",
             row->job_factor, review.at(*row, "PriorityJobFactor"));
    }
    if (weights.size == 0 && review.settings.favor_small) {
        review.report("size-weight-zero", review.at("PriorityFavorSmall"),
                      "PriorityFavorSmall does nothing while PriorityWeightJobSize is 0; give that "
                      "a weight");
    }
}

void check_rank_worth(Review& review) {
    const Settings& settings = review.settings;
    if (settings.flags.algorithm != Algorithm::fair_tree || settings.parameters.interleave) return;
    const Weights weights = weights_in_force(review.site);
    const double users = ranked_users(review.site);
    if (weights.fair_share > 0 && users >= 10.0 * weights.fair_share) {
        review.report("fair-share-coarse", review.at("PriorityWeightFairshare"),
                      "priorities are whole numbers, so a weight of {} cannot tell {} ranks apart; "
                      "raise PriorityWeightFairshare to at least that, and the others in step",
                      weights.fair_share, in_figures(users));
    }
    if (weights.age == 0) return;
    // Up to 100 to 1, age is a common tie-breaker. With no tree, take a site of under 1,000 users.
    const double ratio = static_cast<double>(weights.fair_share) / weights.age;
    if (users > 0 ? ratio <= std::max(users, 100.0) : ratio < 1000) return;
    review.report(
        "age-negligible", review.at("PriorityWeightAge"),
        "the longest wait ({}) is worth {} points, less than one rank of fair share {}, so it "
        "never lets a job pass another user's; raise PriorityWeightAge, say to {}",
        in_words(settings.max_age), in_figures(weights.age),
        users > 0 ? fmt::format("({} points among {} users)",
                                in_figures(weights.fair_share / users), in_figures(users))
                  : fmt::format("at a site with under {} users", in_figures(ratio)),
        weights.fair_share / 10);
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
    check_idle_priorities(review);
    check_rank_worth(review);
    check_sum(review);
}

}  // namespace fairway::multifactor
