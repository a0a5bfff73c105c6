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
      standings(present_standings(source)) {
    restore(snapshot.policy_state);
    const auto jobs = traits().reads_queue ? jobs_to_rank(snapshot) : std::vector<Job>{};
    rank({cluster, standings, jobs, snapshot.taken});
}

bool ranks_known(const PolicyRun& run) {
    // Of part of a tree, the count is the least that fits, and 0.5 fits a cluster of any size.
    constexpr std::uint32_t fewest_credible = 20;
    return run.uses_fair_tree() &&
           run.standings.users >= (run.snapshot.whole_tree ? 1 : fewest_credible);
}

std::optional<std::uint32_t> rank_from_bottom(const PolicyRun& run, Index association) {
    const double rank = run.standings.rows[association].fair_share * run.standings.users;
    if (!ranks_known(run) || !(rank >= 0.5)) return std::nullopt;
    return static_cast<std::uint32_t>(std::llround(rank));
}

std::string standing_clause(const PolicyRun& run, Index association) {
    const std::string label = association_label(run.cluster, association);
    const double factor = run.standings.rows[association].fair_share;
    if (awaits_cycle(run.snapshot, association)) {
        return label +
               " has not been ranked yet, and has FairShare 0 until the next priority cycle";
    }
    if (std::isnan(factor)) return label + " has a FairShare that cannot be seen";
    std::string clause = fmt::format("{} has FairShare {:.6f}", label, factor);
    if (const auto rank = rank_from_bottom(run, association)) {
        clause += fmt::format(", rank {} from the bottom of {}", grouped(*rank),
                              grouped(run.standings.users));
        if (!run.snapshot.whole_tree) clause += " (the fewest users that fit the figures)";
    }
    return clause;
}

}  // namespace fairway
