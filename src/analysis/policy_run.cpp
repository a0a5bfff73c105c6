// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/policy_run.hpp"

#include <vector>

namespace fairway {

std::vector<Job> jobs_to_rank(const Snapshot& snapshot) {
    std::vector<Job> jobs;
    jobs.reserve(snapshot.jobs.size());
    for (const JobRecord& record : snapshot.jobs) {
        jobs.push_back(record.view());
        if (record.pending() && record.fixed_priority) jobs.back().state = JobState::blocked;
    }
    return jobs;
}

PolicyRun::PolicyRun(const Snapshot& snapshot, const Standings& standings)
    : snapshot_(&snapshot),
      contexts_(snapshot.cluster, standings),
      policy_(make_policy(snapshot.cluster)) {
    if (!snapshot.policy_state.empty()) policy_->restore(snapshot.policy_state);
    const auto jobs = policy_->traits().reads_queue ? jobs_to_rank(snapshot) : std::vector<Job>{};
    ranking_ = policy_->rank({snapshot.cluster, standings, jobs, snapshot.taken});
}

Score PolicyRun::score(const Job& job) const {
    return ranking_->score(job, contexts_(job), snapshot_->taken);
}

Explanation PolicyRun::explain(const Job& job) const {
    return ranking_->explain(snapshot_->cluster, job, contexts_(job), snapshot_->taken);
}

}  // namespace fairway
