// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>

#include "engine/policy.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// The jobs as `RankInput` takes them. They are valid while `snapshot` is.
[[nodiscard]] std::vector<Job> jobs_to_rank(const Snapshot& snapshot);

/// The cluster's own policy, run once on a snapshot as the controller would at that moment.
class PolicyRun {
public:
    /// Both arguments must outlive it. Throws `InputError` for a broken fairway.conf or
    /// `policy_state`. Without `snapshot.has_tables` the policy runs on its defaults.
    PolicyRun(const Snapshot& snapshot, const Standings& standings);

    [[nodiscard]] Traits traits() const { return policy_->traits(); }
    [[nodiscard]] const Policy& policy() const { return *policy_; }
    [[nodiscard]] const Ranking& ranking() const { return *ranking_; }
    [[nodiscard]] JobContext context(const Job& job) const { return contexts_(job); }

    /// `job` is a `JobRecord::view()`, or one that has not been submitted.
    [[nodiscard]] Score score(const Job& job) const;
    [[nodiscard]] Explanation explain(const Job& job) const;

private:
    const Snapshot* snapshot_;
    JobContexts contexts_;
    std::unique_ptr<Policy> policy_;
    std::shared_ptr<const Ranking> ranking_;
};

}  // namespace fairway
