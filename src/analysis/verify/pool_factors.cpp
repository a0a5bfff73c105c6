// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/verify/pool_factors.hpp"

#include <algorithm>
#include <cmath>

#include "core/fair_share.hpp"
#include "core/pool_view.hpp"
#include "core/standings.hpp"

namespace fairway::verify {
namespace {

/// Each reach costs two passes over the tree.
constexpr std::size_t most_rows_reached = 10'000'000;

}  // namespace

PoolFactors::PoolFactors(const Evidence& evidence, const Figures& figures, const Result& result)
    : evidence_(evidence) {
    if (evidence.cluster.pools.empty()) return;
    pools_ = present_pools(evidence.snapshot);
    was_edited_ = std::ranges::any_of(result.differences, [](const Difference& each) {
        return each.cause == Cause::added_since_cycle || each.cause == Cause::edited_since_cycle;
    });
    has_moved_ = figures.has_drifted || evidence.being_charged[0] > 0;
    const Usage cut_off =
        evidence.cluster.pool_usage.resolution * static_cast<double>(pools_.size() - 1);
    if (pools_need_terms(evidence.snapshot) || (!has_moved_ && cut_off == 0)) {
        return;
    }
    // A cycle can have come between the calls for the usage and for the terms.
    leeway_ = evidence.being_charged;
    for (Usage& each : leeway_) each += cut_off;
    if (figures.has_drifted) measure_drift();
}

/// NormUsage is of the last cycle, and tells what each association has been charged since.
void PoolFactors::measure_drift() {
    const auto then = [&](Index at) {
        return at > 0 ? evidence_.range_of(evidence_.reported(at).norm_usage).within({0, 1})
                      : Range{1, 1};
    };
    Usage total = HUGE_VAL;
    for (Index at = 1; at < evidence_.tree.size(); ++at) {
        const Usage now = evidence_.usage(at).low;
        if (now > 0 && then(at).low > 0) total = std::min(total, now / then(at).high);
    }
    if (std::isinf(total)) total = 0;
    for (Index at = 0; at < evidence_.tree.size(); ++at) {
        const Range now = evidence_.usage(at);
        leeway_[at] += std::max(now.high - then(at).low * total, then(at).high * total - now.low);
    }
}

std::vector<Factor> PoolFactors::of(Index association, Index partition) const {
    const Index pool = evidence_.cluster.pool_of(partition);
    const double factor = pools_[pool].standings.rows[association].job_factor;
    if (std::isnan(factor)) return {};
    // The default pool's usage is a difference of figures with six decimals.
    const bool is_rank = evidence_.settings.flags.algorithm == Algorithm::fair_tree;
    std::vector<Factor> factors{{Range::around(factor, is_rank ? 0 : factor * 1e-7)}};
    if (const auto found = widened_.find({association, pool}); found != widened_.end()) {
        factors.push_back({found->second});
        if (has_moved_) factors.back().cause = Cause::usage_since_cycle;
    }
    return factors;
}

/// At best it and its accounts had the least usage and all others the most; at worst the reverse.
Range PoolFactors::reach(Index association, Index pool) const {
    const ShareTree& now = pools_[pool].tree;
    std::vector<bool> is_own(now.size());
    for (Index at = association; at != 0; at = now[at].parent) is_own[at] = true;
    const auto factor = [&](double own_change) {
        ShareTree tree = now;
        for (Index at = 0; at < tree.size(); ++at) {
            const Usage change = leeway_[at] * (is_own[at] ? own_change : -own_change);
            tree[at].usage = std::max(tree[at].usage + change, 0.0);
        }
        // No account had less than any of its members.
        for (std::size_t at = tree.size(); at-- > 1;) {
            Usage& above = tree[tree[at].parent].usage;
            if (is_own[at] || above == 0) above = std::max(above, tree[at].usage);
        }
        return fair_share(tree, evidence_.settings).rows[association].job_factor;
    };
    const auto [low, high] =
        std::minmax({factor(1), factor(-1), pools_[pool].standings.rows[association].job_factor});
    return {low, high};
}

bool PoolFactors::widen(const JobRecord& job) {
    const Index association = job.job.association;
    const std::size_t before = widened_.size();
    if (leeway_.empty() || association == no_index) return false;
    for (const Placement& placement : job.placements) {
        const Index pool = evidence_.cluster.pool_of(placement.partition);
        if (widened_.contains({association, pool}) ||
            widened_.size() * leeway_.size() > most_rows_reached)
            continue;
        widened_[{association, pool}] = reach(association, pool);
    }
    return widened_.size() > before;
}

std::string_view PoolFactors::excuse(const JobRecord& job) const {
    if (was_edited_) return "ranked in a pool before the last change of the tree";
    const auto is_widened = [&](const Placement& placement) {
        return widened_.contains(
            {job.job.association, evidence_.cluster.pool_of(placement.partition)});
    };
    if (leeway_.empty() || job.job.association == no_index ||
        std::ranges::all_of(job.placements, is_widened))
        return {};
    return "ranked in a pool by usage that is not known exactly";
}

void compare_pool_usage(const Evidence& evidence, std::vector<Difference>& differences) {
    const Cluster& cluster = evidence.cluster;
    if (cluster.pools.empty() || !evidence.snapshot.has_usage) return;
    std::vector<Usage> sums(cluster.tree.size());
    for (const auto& [pool, usage] : cluster.pool_usage.by_pool) {
        if (pool_named(cluster.pools, pool) == no_index) continue;
        for (std::size_t at = 0; at < usage.size(); ++at) sums[at] += usage[at];
    }
    for (Index at = 0; at < sums.size(); ++at) {
        // No source cuts RawUsage by more than a second.
        const Usage whole = cluster.tree[at].usage;
        if (!is_listed(evidence.snapshot, at) || sums[at] <= whole * (1 + 1e-9) + 1) continue;
        differences.push_back(
            {.association = at, .figure = "RawUsage", .controller = whole, .fairway = sums[at]});
    }
}

}  // namespace fairway::verify
