// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/pool_judge.hpp"

#include "core/levels.hpp"
#include "core/pools.hpp"
#include "simulator/results/figures.hpp"

namespace fairway::simulator {

PoolJudge::PoolJudge(const std::vector<FinishedJob>& runs, const Cluster& cluster)
    : cluster_(cluster), runs_(cluster.pools.size()) {
    for (const FinishedJob& run : runs) runs_[cluster.pool_of(run.partition)].push_back(run);
    for (Index pool = 0; pool < runs_.size(); ++pool) {
        trees_.push_back(pool_tree(pooled_tree(cluster), pool));
        owed_.push_back(owed_among(runs_[pool], trees_.back()));
    }
}

std::vector<double> PoolJudge::owed() const {
    std::vector<double> all(cluster_.tree.size());
    Usage total = 0;
    for (Index pool = 0; pool < runs_.size(); ++pool) {
        Usage usage = 0;
        for (const FinishedJob& run : runs_[pool]) usage += run.billing * (run.end - run.start);
        for (std::size_t at = 0; at < all.size(); ++at) all[at] += usage * owed_[pool][at];
        total += usage;
    }
    for (double& part : all) part = fraction(part, total);
    return all;
}

Competition PoolJudge::judge(Summary& summary, std::span<const Index> line_of,
                             double cpu_seconds) const {
    Competition all = competition_of({}, cluster_.tree, summary.timeline, line_of);
    for (Index pool = 0; pool < runs_.size(); ++pool) {
        const std::vector<FinishedJob>& runs = runs_[pool];
        const Competition own = competition_of(runs, trees_[pool], summary.timeline, line_of);
        auto& [overall, accounts] = summary.pools[pool];
        const Division division = by_name(runs, cluster_, owed_[pool], &AssociationName::account);
        accounts = figures_of(runs, division, ContestedTime{runs, division.part_of}, cpu_seconds);
        sort_by_usage(accounts);
        if (own.usage == 0) continue;
        overall.fairness = own.fairness;
        add_claims(accounts, cluster_, own.claims, &AssociationName::account);
        all.add(own);
    }
    return all;
}

}  // namespace fairway::simulator
