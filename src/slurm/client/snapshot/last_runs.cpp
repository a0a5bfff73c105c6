// SPDX-License-Identifier: GPL-2.0-or-later
#include <cerrno>
#include <map>
#include <string>
#include <vector>

#include "slurm/client/connection.hpp"
#include "slurm/client/snapshot/parts.hpp"
#include "slurm/compat/list.hpp"

namespace fairway::client {
namespace {

RunEnd run_end(std::uint32_t state) {
    if ((state & JOB_STATE_BASE) == JOB_PREEMPTED) return RunEnd::preempted;
    if ((state & JOB_STATE_BASE) == JOB_NODE_FAIL) return RunEnd::node_failure;
    return (state & JOB_REQUEUE) != 0 ? RunEnd::requeued : RunEnd::unknown;
}

/// Every run of `jobs`, or null.
slurm::OwnedList runs_of(const std::map<std::uint32_t, JobRecord*>& jobs, std::string cluster) {
    std::vector<slurm_selected_step_t> ids;
    ids.reserve(jobs.size());
    const slurm::OwnedList steps{list_create(nullptr)};
    for (const auto& [id, job] : jobs) {
        slurm_selected_step_t& step = ids.emplace_back();
        step.array_task_id = step.het_job_offset = NO_VAL;
        step.step_id.step_id = step.step_id.step_het_comp = NO_VAL;
        step.step_id.job_id = id;
        list_append(steps.get(), &step);
    }
    const slurm::OwnedList clusters{list_create(nullptr)};
    list_append(clusters.get(), cluster.data());
    slurmdb_job_cond_t wanted{};
    wanted.cluster_list = clusters.get();
    wanted.step_list = steps.get();
    wanted.db_flags = SLURMDB_JOB_FLAG_NOTSET;
    wanted.flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_TRUNC |
                   JOBCOND_FLAG_NO_DEFAULT_USAGE;

    const QuietLibrary quiet;
    void* connection = slurmdb_connection_get(nullptr);
    if (connection == nullptr) return nullptr;
    slurm::OwnedList runs{errno == 0 ? slurmdb_jobs_get(connection, &wanted) : nullptr};
    slurmdb_connection_close(&connection);
    return runs;
}

}  // namespace

void read_last_runs(Snapshot& snapshot) {
    const std::map<std::uint32_t, JobRecord*> requeued = requeued_jobs(snapshot);
    if (requeued.empty()) return;
    std::vector<PastRun> runs;
    const slurm::OwnedList records = runs_of(requeued, snapshot.cluster.name);
    slurm::for_each<slurmdb_job_rec_t>(records.get(), [&](const slurmdb_job_rec_t& run) {
        runs.push_back(
            {run.jobid, from_epoch(run.submit), from_epoch(run.end), run_end(run.state)});
    });
    set_last_runs(requeued, runs);
}

}  // namespace fairway::client
