// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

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

    /// Whether the policy, run here, has all that it has on the controller.
    [[nodiscard]] bool sees_all_inputs() const {
        return snapshot.has_tables && snapshot.has_jobs && snapshot.whole_queue &&
               snapshot.whole_tree;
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

/// Whether a FairShare can be told as a rank among `standings.users`.
[[nodiscard]] bool ranks_known(const PolicyRun& run);

/// Under Fair Tree, from 1 for the worst; empty if it cannot be told.
[[nodiscard]] std::optional<std::uint32_t> rank_from_bottom(const PolicyRun& run,
                                                            Index association);

/// "ana in lab1 has FairShare 0.288889, rank 13 from the bottom of 45".
[[nodiscard]] std::string standing_clause(const PolicyRun& run, Index association);

}  // namespace fairway
