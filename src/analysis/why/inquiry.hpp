// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/policy_run.hpp"
#include "core/levels.hpp"
#include "model/snapshot.hpp"
#include "rules/queue_order.hpp"

namespace fairway::why {

/// What every answer about one snapshot starts from. The snapshot must outlive it.
struct Inquiry {
    /// Throws `InputError` as `PolicyRun` does.
    explicit Inquiry(const Snapshot& source);
    Inquiry(const Inquiry&) = delete;
    Inquiry& operator=(const Inquiry&) = delete;

    const Snapshot& snapshot;
    const Cluster& cluster;
    const Settings& settings;
    /// The source's own, so that they agree with sshare and with the jobs' terms. NaN for a figure
    /// that the source neither gave nor lets us work out.
    const Standings standings;
    const Levels levels;
    const PolicyRun policy;
    const QueueOrder queue;

    /// Whether the policy, run here, has all that it has on the controller.
    [[nodiscard]] bool sees_what_policy_sees() const {
        return snapshot.has_tables && snapshot.has_jobs && snapshot.whole_queue &&
               snapshot.whole_tree;
    }

    /// Without slurmdbd, Slurm ignores the weights of age and fair share.
    [[nodiscard]] bool lacks_database() const {
        return !snapshot.plugin.empty() && snapshot.whole_tree && cluster.tree.empty();
    }

    /// The name of the policy, with "+interleave" if that is on.
    [[nodiscard]] std::string policy_name() const;
};

/// A reply in words.
struct Answer {
    /// One sentence that settles the question.
    std::string verdict;
    /// Sentences that back it, most telling first.
    std::vector<std::string> details;
};

}  // namespace fairway::why
