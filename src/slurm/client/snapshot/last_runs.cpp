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

/// Keeps the query small when a whole cluster's jobs were requeued at once.
constexpr std::size_t most_jobs_asked_about = 500;

/// slurmdbd notes the end of a run just before the job is submitted anew, once it is cleaned up.
constexpr Seconds longest_clean_up = std::chrono::minutes{10};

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
    std::map<std::uint32_t, JobRecord*> requeued;
    for (JobRecord& job : snapshot.jobs) {
        if (job.pending() && job.restarts > 0 && job.last_run == RunEnd::unknown &&
            requeued.size() < most_jobs_asked_about) {
            requeued[job.job.id] = &job;
        }
    }
    if (requeued.empty()) return;
    // By job, how many runs have ended, and the latest of them.
    struct Ended {
        std::uint32_t count = 0;
        const slurmdb_job_rec_t* last = nullptr;
    };
    std::map<std::uint32_t, Ended> ended;
    const slurm::OwnedList runs = runs_of(requeued, snapshot.cluster.name);
    slurm::for_each<slurmdb_job_rec_t>(runs.get(), [&](const slurmdb_job_rec_t& run) {
        if (run.end == 0 || !requeued.contains(run.jobid)) return;
        Ended& job = ended[run.jobid];
        ++job.count;
        if (job.last == nullptr || run.submit > job.last->submit) job.last = &run;
    });
    for (const auto& [id, past] : ended) {
        JobRecord& job = *requeued[id];
        // The record of the latest run may still be on its way, and ids are used again.
        if (past.count >= job.restarts &&
            from_epoch(past.last->end) + longest_clean_up >= job.job.submit) {
            job.last_run = run_end(past.last->state);
        }
    }
}

}  // namespace fairway::client
