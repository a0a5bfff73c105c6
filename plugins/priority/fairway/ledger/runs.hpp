// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hints/prefetch.hpp"
#include "ledger/clock.hpp"
#include "ledger/endings.hpp"
#include "slurm/compat/controller.hpp"
#include "state/changes/change.hpp"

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
    /// It comes from the saved state, and its job has not been seen since.
    bool restored = false;
    /// The number of TRES when `payer` was last read in full.
    std::uint32_t tres_count = 0;
    /// As last seen, for a run that ends without notice.
    state::Payer payer;
    Counted counted;
    /// Where its job was when last seen: for prefetching, never to be followed.
    const void* last_record = nullptr;
    const void* last_tres = nullptr;

    /// A part of it, at its present price.
    [[nodiscard]] state::Stretch stretch(Time from, Time until) const {
        return {{mark.job, mark.start, until}, from, payer};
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

    void take_over(const state::SavedRuns& saved);
    [[nodiscard]] state::SavedRuns saved() const;
    void list_marks(std::vector<state::Mark>& running, std::vector<state::Mark>& ended) const {
        for (const Run& run : runs_) (run.open ? running : ended).push_back(run.mark);
    }

    /// Brings a job's run up to date; the result is null if it has none.
    Run* observe(const job_record_t& job, Time now);

    /// Does so for every known run, and forgets those whose job is gone. Calls `visit(run, job)`
    /// for each that is open, and a little earlier `prefetch(run)`. Returns how many of their jobs
    /// are not pending.
    template <typename Visit, typename Prefetch = void (*)(const Run&)>
    std::size_t refresh(
        Time now, Visit visit, Prefetch prefetch = [](const Run&) {}) {
        std::size_t not_pending = 0;
        for (std::size_t at = 0; at < runs_.size();) {
            if (at + 3 * prefetch_distance < runs_.size())
                prefetch_at<0, 64, 128>(&runs_[at + 3 * prefetch_distance]);
            if (at + prefetch_distance < runs_.size()) {
                const Run& later = runs_[at + prefetch_distance];
                prefetch_running(later.last_record, later.last_tres);
                prefetch(later);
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

    /// Says whether either differs from before. An open run follows at its next update, from its
    /// mark on.
    bool set_rules(const std::vector<state::PoolMember>& pools, EndStates refund_states);
    [[nodiscard]] const std::vector<state::PoolMember>& pools() const { return pools_; }
    /// The id of the TRES of a partition's pool; 0 in the default pool.
    [[nodiscard]] std::uint32_t pool_of(std::string_view partition) const;

    /// Whether the functions that take a job, other than `end`, need the node lock too.
    [[nodiscard]] bool reads_nodes() const { return endings_.reads_nodes(); }

    /// Every UsageFactor was still as it had been at `time`, so a new one counts from no earlier.
    void confirm_prices(Time time) { prices_confirmed_ = time; }

    /// Follows a step of the clock, so that no job is charged for it or spared.
    void shift(ClockStep step, Time horizon);
    /// For when every start and end from before the step has come to light.
    void forget_step() { step_ = {}; }

    [[nodiscard]] std::size_t size() const { return runs_.size(); }

    /// What has come to light since the last call, in order: each stretch that has ended, and an
    /// empty one that goes on wherever a run has started or got another price.
    [[nodiscard]] std::vector<state::Stretch> take_news() { return std::exchange(news_, {}); }
    [[nodiscard]] bool has_news_of_an_end() const {
        return std::any_of(news_.begin(), news_.end(), [](const auto& it) { return !it.goes_on; });
    }

    /// Whether a run has changed or ended in a way that TRESRunMins may not have followed.
    [[nodiscard]] bool take_miscounted();

private:
    Run& at_start(std::uint32_t job, Time start, Time now = no_time);
    /// False if the job has no run any more.
    bool update(Run& run, const job_record_t* job, Time now);
    /// Ends a stretch of a run that the job's record no longer describes.
    void close_vanished(Run& run, const job_record_t* job, Time now);
    /// Ends the stretch of an open run whose UsageFactor has changed.
    void close_if_repriced(Run& run, const state::Payer& payer, Time latest);
    [[nodiscard]] state::Payer payer_of(const job_record_t& job) const;
    void go_on(Run& run, const job_record_t& job, Time now);
    void finish(Run& run, const job_record_t& job, Time now);
    /// Ends the stretch that `run` is in at `until`.
    void close(Run& run, Time until);
    [[nodiscard]] Time moment(std::time_t stamp, Time now) const;
    void forget(std::size_t position);

    std::vector<Run> runs_;
    std::unordered_map<std::uint32_t, Index> positions_;
    std::vector<state::Stretch> news_;
    Time horizon_;
    Time ended_jobs_saved_;
    Time prices_confirmed_ = no_time;
    ClockStep step_;
    bool miscounted_ = false;
    std::vector<state::PoolMember> pools_;
    Endings endings_;
    /// The job that `end` is busy with.
    const job_record_t* announced_ = nullptr;
};

}  // namespace fairway::plugin
