// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/verify/evidence.hpp"

#include <utility>

#include "core/billing.hpp"
#include "core/standings.hpp"
#include "rules/in_force.hpp"

namespace fairway::verify {
namespace {

/// Covers the arithmetic, and the last bits that Slurm's transport changes.
constexpr double relative_error = 1e-11;

bool has_decimals(double figure, double scale) {
    return !std::isfinite(figure) || figure > 1e9 || std::round(figure * scale) / scale == figure;
}

bool is_printed(const Standing& row) {
    return has_decimals(row.norm_shares, 1e6) && has_decimals(row.norm_usage, 1e6) &&
           has_decimals(row.effective_usage, 1e6) && has_decimals(row.fair_share, 1e6);
}

}  // namespace

Range operator/(Range part, Range whole) {
    return {std::isfinite(whole.high) ? fraction(part.low, whole.high) : 0,
            whole.low > 0 ? part.high / whole.low : HUGE_VAL};
}

Evidence::Evidence(const Snapshot& source, Plugin running)
    : snapshot(source),
      tree(source.cluster.tree),
      levels(tree),
      cluster(source.cluster),
      may_be_stock(running != Plugin::fairway) {
    cluster.settings.weights = weights_in_force(settings.weights, has_database(snapshot));
    if (running == Plugin::stock) {
        cluster.settings.parameters = {};
        cluster.pools.clear();
    }
    period = may_be_stock ? std::max(settings.calc_period, settings.period()) : settings.period();
    measure_charges();

    is_rounded = snapshot.reported && std::ranges::all_of(snapshot.reported->rows, is_printed);
    const auto usage_has = [&](double scale) {
        return is_rounded && std::ranges::all_of(tree, [&](const Association& row) {
                   return has_decimals(row.usage, scale);
               });
    };
    // sshare cuts usage to seconds, scontrol prints two decimals, and the controller sends six.
    usage_error_ = usage_has(1) ? 1 : usage_has(100) ? 0.01 : 1e-6;
}

void Evidence::measure_charges() {
    const double span = in_seconds(period + reading_time);
    being_charged.resize(std::max<std::size_t>(tree.size(), 1));
    for (const JobRecord& record : snapshot.jobs) {
        if (record.pending()) continue;
        for (Index at = record.job.association; at != no_index; at = tree[at].parent) {
            being_charged[at] += record.job.billing * span;
        }
    }
    BillingRate full = 0;
    for (Index at = 0; at < cluster.partitions.size(); ++at) {
        const auto& held = cluster.partitions[at].tres;
        if (!held.empty()) full += billing_rate(cluster, at, held);
    }
    double dearest = 1;
    for (const Qos& qos : cluster.qos) dearest = std::max(dearest, qos.usage_factor);
    if (full > 0) most_charged = std::max(full * dearest * span, being_charged[0]);
}

Range Evidence::range_of(double figure) const {
    if (std::isnan(figure)) return {};
    if (std::isinf(figure) || figure < 0) return {figure, figure};
    // In a column of fixed width, sshare gives a large Level FS five digits.
    const double error = !is_rounded     ? figure * relative_error
                         : figure < 1000 ? printed_rounding
                                         : figure * 1e-4;
    return {std::max(figure - error, 0.0), figure + error};
}

Range Evidence::norm_shares(Index at) const {
    const double figure = reported(at).norm_shares;
    // Under Fair Tree the root has none, and stock hands down a stand-in that prints as 0.
    const bool is_roots = tree[at].uses_parent() && levels.owner(at) == 0;
    return range_of(is_roots && figure < printed_rounding ? 0 : figure);
}

Range Evidence::usage(Index at) const {
    const double error = usage_error_ + tree[at].usage * relative_error;
    return {std::max(tree[at].usage - error, 0.0), tree[at].usage + error};
}

Range Evidence::part_of_usage(Index at, Index whole) const {
    return (usage(at) / usage(whole)).within({0, 1});
}

UsageDrift::UsageDrift(const Evidence& evidence)
    : evidence_(&evidence), cleared_(evidence.tree.size()), adds_up_(evidence.tree.size(), true) {
    const ShareTree& tree = evidence.tree;
    struct Members {
        Range usage{0, 0};
        Range part{0, 0};
    };
    std::vector<Members> members(tree.size());
    std::vector<Range> kept(tree.size());
    // The cluster's usage at the last cycle is at most what leaves nobody's usage lower than then.
    double total = HUGE_VAL;
    for (auto at = static_cast<Index>(tree.size()); at-- > 0;) {
        const Range then = at > 0
                               ? evidence.range_of(evidence.reported(at).norm_usage).within({0, 1})
                               : Range{1, 1};
        const Range now = evidence.usage(at);
        if (now.low == 0) cleared_[at] = then.low;
        const double error = cleared_[at] > 0 ? then.high - then.low : 0;
        kept[at] = {std::max(then.low - cleared_[at] - error, 0.0), then.high - cleared_[at]};
        // A cycle can also have come after the tree was read.
        const Usage ahead = at > 0 ? evidence.being_charged[at] : 0;
        if (kept[at].low > 0) total = std::min(total, (now.high + ahead) / kept[at].low);
        if (at == 0) break;
        cleared_[tree[at].parent] += cleared_[at];
        Members& sums = members[tree[at].parent];
        sums.usage = {sums.usage.low + now.low, sums.usage.high + now.high};
        sums.part = {sums.part.low + kept[at].low, sums.part.high + kept[at].high};
    }
    total = std::isfinite(total) ? total : 0;
    is_within_reach_ = evidence.usage(0).low - total * kept[0].high <= evidence.most_charged;

    // What an account has beyond its members is that of deleted users, and does not grow.
    const double least = std::max(total - evidence.most_charged, 0.0);
    for (Index at = 0; at < tree.size(); ++at) {
        if (tree[at].is_user) continue;
        const Range now{evidence.usage(at).low - members[at].usage.high,
                        evidence.usage(at).high - members[at].usage.low};
        const double low = kept[at].low - members[at].part.high;
        const double high = kept[at].high - members[at].part.low;
        adds_up_[at] =
            total == 0 || now.meets({low * (low > 0 ? least : total), std::max(high, 0.0) * total});
    }
}

bool UsageDrift::explains(Index at) const {
    return is_within_reach_ && adds_up_[at] && adds_up_[evidence_->tree[at].parent];
}

bool UsageDrift::explains_alone(Index at) const {
    const Usage charged = 2 * evidence_->most_charged;
    const auto earlier = [&](Index row) {
        const Range now = evidence_->usage(row);
        return Range{std::max(now.low - charged, 0.0), now.high + evidence_->being_charged[row]};
    };
    const Range part = earlier(at) / earlier(0);
    return evidence_->range_of(evidence_->reported(at).norm_usage)
        .meets({part.low * (1 - cleared_[0]), part.high + cleared_[at]});
}

}  // namespace fairway::verify
