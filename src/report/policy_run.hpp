// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "core/pool_view.hpp"
#include "engine/cycle.hpp"
#include "model/snapshot.hpp"
#include "rules/eligibility.hpp"
#include "rules/in_force.hpp"

namespace fairway {

/// The cluster's own policy, run once on a snapshot as the controller would at that moment.
class PolicyRun : public Ranker {
public:
    /// `source` must outlive it. Throws `InputError` for a broken fairway.conf or `policy_state`.
    /// Without `has_tables` the policy runs on its defaults.
    explicit PolicyRun(const Snapshot& source);
    PolicyRun(const PolicyRun&) = delete;
    PolicyRun& operator=(const PolicyRun&) = delete;

    const Snapshot& snapshot;
    const Cluster& cluster;
    const Settings& settings;
    /// The source's own, so that they agree with sshare and with the jobs' terms. NaN for a figure
    /// that the source neither gave nor lets us work out.
    const Standings standings;
    /// The same for each pool, by which jobs then go. Empty at a site without pools.
    const std::vector<RatedPool> pools;

    /// Those of one pool; `standings` for `no_index`, and at a site without pools.
    [[nodiscard]] const Standings& standings_in(Index pool) const {
        return pool < pools.size() ? pools[pool].standings : standings;
    }

    /// Whether the policy, run here, has all that it has on the controller.
    [[nodiscard]] bool sees_all_inputs() const {
        return snapshot.has_tables && snapshot.has_jobs && snapshot.whole_queue &&
               snapshot.whole_tree && shows_pools(snapshot);
    }

    [[nodiscard]] bool lacks_database() const { return !has_database(snapshot); }

    [[nodiscard]] bool uses_fair_tree() const {
        return settings.flags.algorithm == Algorithm::fair_tree;
    }

    /// With "+interleave" if that is on.
    [[nodiscard]] std::string policy_name() const {
        return settings.parameters.policy + (settings.parameters.interleave ? "+interleave" : "");
    }
};

// These go by `standings_in(pool)`.

/// Whether a FairShare can be told as a rank among `standings.users`.
[[nodiscard]] bool ranks_known(const PolicyRun& run, Index pool = no_index);

/// Under Fair Tree, from 1 for the worst; empty if it cannot be told.
[[nodiscard]] std::optional<std::uint32_t> rank_from_bottom(const PolicyRun& run, Index association,
                                                            Index pool = no_index);

/// "ana in lab1 has FairShare 0.288889, rank 13 from the bottom of 45".
[[nodiscard]] std::string standing_clause(const PolicyRun& run, Index association,
                                          Index pool = no_index);

}  // namespace fairway
