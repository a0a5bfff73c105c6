// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/policy_run.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/wording.hpp"
#include "core/standings.hpp"

namespace fairway {

PolicyRun::PolicyRun(const Snapshot& source)
    : Ranker(source.cluster),
      snapshot(source),
      cluster(source.cluster),
      settings(cluster.settings),
      standings(present_standings(source)),
      pools(present_pools(source)) {
    restore(snapshot.policy_state);
    const auto jobs = traits().reads_queue ? jobs_to_rank(snapshot) : std::vector<Job>{};
    rank({cluster, standings, jobs, snapshot.taken, pools});
}

bool ranks_known(const PolicyRun& run, Index pool) {
    // Of part of a tree, the count is the least that fits, and 0.5 fits a cluster of any size.
    constexpr std::uint32_t fewest_credible = 20;
    return run.uses_fair_tree() &&
           run.standings_in(pool).users >= (run.snapshot.whole_tree ? 1 : fewest_credible);
}

std::optional<std::uint32_t> rank_from_bottom(const PolicyRun& run, Index association, Index pool) {
    const Standings& standings = run.standings_in(pool);
    const double rank = standings.rows[association].fair_share * standings.users;
    if (!ranks_known(run, pool) || !(rank >= 0.5)) return std::nullopt;
    return static_cast<std::uint32_t>(std::llround(rank));
}

std::string standing_clause(const PolicyRun& run, Index association, Index pool) {
    const Standings& standings = run.standings_in(pool);
    const std::string where = in_pool(run.cluster, pool) + in_viewed_pool(run.snapshot);
    const std::string label = association_label(run.cluster, association);
    const double factor = standings.rows[association].fair_share;
    if (awaits_cycle(run.snapshot, association)) {
        return label +
               " has not been ranked yet, and has FairShare 0 until the next priority cycle";
    }
    if (std::isnan(factor)) return label + " has a FairShare" + where + " that cannot be seen";
    std::string clause = fmt::format("{} has FairShare {:.6f}{}", label, factor, where);
    if (const auto rank = rank_from_bottom(run, association, pool)) {
        clause += fmt::format(", rank {} from the bottom of {}", grouped(*rank),
                              grouped(standings.users));
        if (!run.snapshot.whole_tree) clause += " (the fewest users that fit the figures)";
    }
    return clause;
}

}  // namespace fairway
