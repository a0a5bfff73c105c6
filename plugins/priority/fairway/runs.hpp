// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "clock.hpp"
#include "prefetch.hpp"
#include "slurm/compat/controller.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// When a run's remaining time was last put in the TRESRunMins counters, and under which limit.
/// Until then they hold its whole limit, from slurmctld.
struct Counted {
    Time at = no_time;
    std::uint32_t limit = 0;
};

/// The latest run of a job that slurmctld still knows.
struct Run {
    state::Mark mark;
    /// It was running when last seen.
    bool open = false;
    /// It was over when last seen, and the mark has taken in its end.
    bool over = false;
    /// As last seen, for a run that ends without notice.
    state::Payer payer;
    Counted counted;
    /// Where its job was when last seen: for prefetching, never to be followed.
    const void* last_record = nullptr;
    const void* last_tres = nullptr;
};

/// Running time that a cycle has charged, for a policy that keeps usage of its own.
struct Charged {
    std::uint32_t job = 0;
    state::Payer payer;
    Time from = no_time;
    Time until = no_time;
};

/// A stretch that has ended since the last cycle.
struct Ended {
    state::Stretch stretch;
    /// It runs from here to the stretch's mark.
    Time from = no_time;
    /// It was charged when it ended, so the next cycle only has to correct its decay.
    bool charged = false;

    [[nodiscard]] Charged as_charged() const {
        return {stretch.mark.job, stretch.payer, from, stretch.mark.charged_until};
    }
};

[[nodiscard]] inline bool is_running(const job_record_t& job) {
    return IS_JOB_RUNNING((&job)) || IS_JOB_SUSPENDED((&job));
}

/// Whether the record describes a run, be it over or not.
[[nodiscard]] inline bool has_run(const job_record_t& job) {
    if (!IS_JOB_COMPLETING((&job)) && IS_JOB_PENDING((&job))) return false;
    // It ends before it starts if the clock was set back meanwhile.
    return job.start_time != 0 && job.tres_alloc_cnt != nullptr &&
           (is_running(job) || (job.end_time != 0 && job.end_time != job.start_time));
}

/// Marks how far each run has been charged, so that each second is charged once however the end
/// of a job comes to light. Functions that take a job need the job lock and `read_usage`.
class Runs {
public:
    /// A run that has no mark counts as charged until `horizon`; one that was handed to `job_end`
    /// by `ended_jobs_saved`, as charged in full.
    Runs(Time horizon, Time ended_jobs_saved)
        : horizon_(horizon), ended_jobs_saved_(ended_jobs_saved) {}

    /// Takes over a saved mark.
    void restore(const state::Mark& mark);
    /// Takes over all saved marks, and the journal's stretches to be charged again.
    void take_over(const state::Checkpoint& checkpoint, const state::Journal& journal);
    [[nodiscard]] std::vector<state::Mark> marks() const;

    /// Brings a job's run up to date; the result is null if it has none.
    Run* observe(const job_record_t& job, Time now);

    /// Does so for every known run, and forgets those whose job is gone. Calls `visit(run, job)`
    /// for each that is open, and a little earlier `prefetch(run)`. Returns how many of their jobs
    /// are not pending.
    template <typename Visit, typename Prefetch = void (*)(const Run&)>
    std::size_t refresh(
        Time now, Visit visit, Prefetch prefetch = [](const Run&) {}) {
        std::size_t not_pending = 0;
        for (std::size_t at = 0, fetched = 0; at < runs_.size();) {
            if (at >= fetched) {
                fetched = std::min(at + prefetch_batch, runs_.size());
                const auto batch = std::span{runs_}.subspan(at, fetched - at);
                for (const Run& run : batch) prefetch_running(run.last_record, run.last_tres);
                for (const Run& run : batch) prefetch(run);
            }
            job_record_t* const job = find_job_record(runs_[at].mark.job);
            if (!update(runs_[at], job, now)) {
                forget(at);
                continue;
            }
            if (runs_[at].open) visit(runs_[at], *job);
            if (!IS_JOB_PENDING(job)) ++not_pending;
            ++at;
        }
        return not_pending;
    }

    /// Ends a job's stretch now, and leaves its counters to the caller. Empty if it has no run.
    std::optional<Counted> end(const job_record_t& job, Time now);

    /// Follows a step of the clock, so that no job is charged for it or spared.
    void shift(ClockStep step, Time horizon);
    /// For when every start and end from before the step has come to light.
    void forget_step() { step_ = {}; }

    [[nodiscard]] std::size_t size() const { return runs_.size(); }
    [[nodiscard]] std::vector<Ended>& ended() { return ended_; }

    /// Whether a running job's rate or payer has changed since the last call.
    [[nodiscard]] bool take_payer_changed();
    /// Whether a run has changed or ended in a way that TRESRunMins may not have followed.
    [[nodiscard]] bool take_miscounted();

private:
    Run& at_start(std::uint32_t job, Time start, Time now = no_time);
    /// False if the job has no run any more.
    bool update(Run& run, const job_record_t* job, Time now);
    /// Ends the stretch that `run` is in at `until`.
    void close(Run& run, const job_record_t* job, Time until);
    void forget(std::size_t position);

    std::vector<Run> runs_;
    std::unordered_map<std::uint32_t, Index> positions_;
    std::vector<Ended> ended_;
    Time horizon_;
    Time ended_jobs_saved_;
    ClockStep step_;
    bool payer_changed_ = false;
    bool miscounted_ = false;
};

}  // namespace fairway::plugin
