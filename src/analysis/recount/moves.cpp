// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/recount/moves.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/decay.hpp"
#include "core/fair_share.hpp"
#include "core/pools.hpp"

namespace fairway::recount {
namespace {

/// A smaller difference is rounding, or that of the runs beyond the horizon.
Usage least_difference(Usage usage) {
    return 0.5 + 2e-6 * usage;
}

class MoveFinder {
public:
    MoveFinder(const Count& count, Sight sight)
        : count_(count),
          snapshot_(count.snapshot()),
          cluster_(snapshot_.cluster),
          sight_(sight),
          sees_all_(sight.sees_all_jobs && snapshot_.whole_tree),
          sums_(count.associations()),
          rows_(cluster_.tree.size()),
          slack_(rows_.size()),
          steady_(cluster_.tree) {}

    [[nodiscard]] Moves find() && {
        compare_usage();
        if (cluster_.pools.empty()) {
            set_fair_share(cluster_.tree, steady_, [](Row& row) -> Figures& { return row.whole; });
        }
        for (Index pool = 0; pool < cluster_.pools.size(); ++pool) compare_pool(pool);
        if (sees_all_ && count_.counts_tres()) compare_budgets();
        if (!sees_all_) {
            moves_.unseen.emplace_back(
                "Only the users whose usage and jobs you can see are recounted. FairShare depends "
                "on all the others, and is left out.");
        }
        for (Row& row : rows_) {
            const bool has_usage = row.whole.before > 0 || row.whole.after > 0;
            if (is_seen(row.association) && (has_usage || row.moves()))
                moves_.rows.push_back(std::move(row));
        }
        std::ranges::stable_sort(moves_.rows, std::greater{}, size_of_move);
        return std::move(moves_);
    }

private:
    static std::pair<double, Usage> size_of_move(const Row& row) {
        double fair_share = row.whole.fair_share_move();
        Usage usage = row.whole.usage_moves ? std::abs(row.whole.after - row.whole.before) : 0;
        for (const Figures& pool : row.pools) {
            fair_share = std::max(fair_share, pool.fair_share_move());
            if (pool.usage_moves) usage = std::max(usage, std::abs(pool.after - pool.before));
        }
        // Equal steps in rank differ in their last bits.
        return {std::round(fair_share * 1e9), usage};
    }

    [[nodiscard]] bool is_seen(Index at) const {
        if (sees_all_) return true;
        return cluster_.tree[at].is_user && (sight_.sees_all_jobs || count_.own()[at].has_runs ||
                                             cluster_.names[at].user == snapshot_.caller);
    }

    /// The controller has neither decayed usage nor charged running jobs since its last cycle, and
    /// stock's decay of new usage is off by up to a period's.
    [[nodiscard]] Usage slack_of(Usage usage, BillingRate rate) const {
        if (sight_.is_exact) return least_difference(usage);
        const Seconds period = cluster_.settings.period() + Seconds{2};
        const double decayed = 1 - remaining_after(period, {cluster_.settings.half_life});
        return least_difference(usage) + usage * decayed + rate * in_seconds(period);
    }

    /// From the leaves up, so that each association has had its children's sums.
    void compare_usage() {
        std::vector<Usage> of_children(rows_.size());
        std::vector<Usage> shift(rows_.size());
        for (auto at = static_cast<Index>(rows_.size()); at-- > 0;) {
            const Association& association = cluster_.tree[at];
            const Count::Own& own = count_.own()[at];
            const Usage before = association.usage - of_children[at];
            const Usage after = count_.associations().row(at)[UsageBook::usage_column];
            // An account's own usage is a small difference of large figures.
            const Usage slack =
                slack_of(std::max(before, own.explained), own.rate) + 1e-9 * association.usage;
            Row& row = rows_[at];
            row.association = at;
            if (std::abs(before - own.explained) > slack) row.unexplained = before - own.explained;
            const bool differs =
                row.unexplained != 0 || std::abs(after - own.explained) > least_difference(after);
            if (differs || sight_.is_exact) shift[at] += after - before;
            row.whole.before = association.usage;
            row.whole.after = sums_.row(at)[UsageBook::usage_column];
            row.whole.usage_moves = std::abs(shift[at]) > least_difference(association.usage);
            if (row.whole.usage_moves) steady_[at].usage = row.whole.after;
            slack_[at] += slack;
            if (is_seen(at)) {
                moves_.before += before;
                moves_.after += after;
                moves_.unexplained += row.unexplained;
            }
            if (association.parent == no_index) continue;
            of_children[association.parent] += association.usage;
            shift[association.parent] += shift[at];
            slack_[association.parent] += slack_[at];
            sums_.add(association.parent, sums_.row(at));
        }
    }

    void set_fair_share(const ShareTree& before, const ShareTree& after, auto figures_of) {
        if (!sees_all_ || !snapshot_.has_shares) return;
        const Standings old = fair_share(before, cluster_.settings);
        const Standings anew = fair_share(after, cluster_.settings);
        const bool ranks_users = cluster_.settings.flags.algorithm == Algorithm::fair_tree;
        for (Index at = 1; at < rows_.size(); ++at) {
            if (ranks_users && !before[at].is_user) continue;
            Figures& figures = figures_of(rows_[at]);
            figures.fair_share_before = old.rows[at].fair_share;
            figures.fair_share_after = anew.rows[at].fair_share;
        }
    }

    void compare_pool(Index pool) {
        ShareTree whole = cluster_.tree;
        PoolUsage carried;
        for (Index at = 0; at < rows_.size(); ++at) whole[at].usage = rows_[at].whole.after;
        for (const UsagePool& each : cluster_.pools) {
            if (each.tres == no_index) continue;
            std::vector<Usage>& usage = carried.by_pool[each.name];
            for (Index at = 0; at < rows_.size(); ++at) {
                usage.push_back(sums_.row(at)[UsageBook::first_tres_column + each.tres]);
            }
        }
        const ShareTree before = pool_tree(pooled_tree(cluster_), pool);
        ShareTree after = pool_tree({whole, cluster_.names, cluster_.pools, carried}, pool);
        const Usage cut_off =
            cluster_.pool_usage.resolution * static_cast<double>(cluster_.pools.size());
        for (Index at = 0; at < rows_.size(); ++at) {
            const Usage slack =
                rows_[at].whole.usage_moves ? least_difference(before[at].usage) : slack_[at];
            const bool moves = std::abs(after[at].usage - before[at].usage) > slack + cut_off;
            rows_[at].pools.push_back(
                {.before = before[at].usage, .after = after[at].usage, .usage_moves = moves});
            if (!moves) after[at] = before[at];
        }
        set_fair_share(before, after, [](Row& row) -> Figures& { return row.pools.back(); });
    }

    void compare_budgets_of(const std::string& owner, const Limits& limits,
                            const std::map<Index, LimitUsage>& all, Index at,
                            const UsageBook& book) {
        const LimitUsage use = all.contains(at) ? all.at(at) : LimitUsage{};
        const auto compare = [&](const std::string& resource, double limit, double before,
                                 std::size_t column) {
            // Slurm shows whole minutes.
            const double after = std::floor(book.row(at)[column] / 60);
            if (std::abs(after - before) > 1 + 1e-3 * before) {
                moves_.budgets.push_back({owner, resource, limit, before, after});
            }
        };
        for (Index tres = 0; tres < cluster_.tres.size(); ++tres) {
            const auto limit = limits.grp_tres_mins.find(cluster_.tres[tres]);
            if (limit == limits.grp_tres_mins.end()) continue;
            compare(limit->first, static_cast<double>(limit->second),
                    tres < use.tres_mins.size() ? static_cast<double>(use.tres_mins[tres]) : 0,
                    UsageBook::first_tres_column + tres);
        }
        if (!limits.grp_wall) return;
        compare("wall", in_seconds(*limits.grp_wall) / 60, std::floor(in_seconds(use.wall) / 60),
                UsageBook::wall_column);
    }

    /// Those of the snapshot are of the last cycle, so running jobs alone would seem to move them.
    void compare_budgets() {
        const auto is_still = [&](Index at) {
            return !rows_[at].moves() && slack_[at] > 60 && !sight_.is_exact;
        };
        for (const auto& [at, limits] : cluster_.limits) {
            if (is_still(at)) continue;
            compare_budgets_of(association_label(cluster_, at), limits, snapshot_.association_use,
                               at, sums_);
        }
        for (Index at = 0; at < cluster_.qos.size() && !is_still(0); ++at) {
            const Qos& qos = cluster_.qos[at];
            compare_budgets_of("QOS " + qos.name, qos.limits, snapshot_.qos_use, at, count_.qos());
        }
    }

    const Count& count_;
    const Snapshot& snapshot_;
    const Cluster& cluster_;
    Sight sight_;
    bool sees_all_;
    /// The recounted usage, with that of all descendants.
    UsageBook sums_;
    std::vector<Row> rows_;
    std::vector<Usage> slack_;
    /// The tree after the recount, in which whoever does not move has the old usage.
    ShareTree steady_;
    Moves moves_;
};

}  // namespace

double Figures::fair_share_move() const {
    const double move = std::abs(fair_share_after.value_or(0) - fair_share_before.value_or(0));
    return move >= 1e-6 ? move : 0;
}

bool Row::moves() const {
    return whole.moves() || std::ranges::any_of(pools, &Figures::moves);
}

Moves find_moves(const Count& count, Sight sight) {
    return MoveFinder{count, sight}.find();
}

}  // namespace fairway::recount
