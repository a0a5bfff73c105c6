// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <queue>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/trace.hpp"
#include "waits/load.hpp"
#include "waits/queue_walk.hpp"
#include "waits/run_times.hpp"
#include "waits/usual_waits.hpp"

namespace fairway::waits {

/// The tasks that a row such as "12_[5-99%4]" has in the queue; 1 for any other.
[[nodiscard]] double tasks_in_queue(const TraceJob& job);

/// A trace as it unfolds. It alone reads waits and run times, and it gives away only what happened
/// before `now`: a start in the very second of a submission may be that submission's doing.
/// Jobs are positions in the trace, and partitions are positions in its names.
class Past {
public:
    /// How a job left the queue.
    struct Exit {
        Index job = 0;
        Time time = no_time;
        /// Or else it was cancelled.
        bool started = false;
    };

    explicit Past(const Trace& trace) : trace_(trace), has_left_(trace.jobs.size()) {}

    /// Moves on to `now`, and tells `on_exit` of each job that left the queue before that.
    void advance(Time now, const std::function<void(const Exit&)>& on_exit);
    /// Puts a job in the queue. It must have become eligible at `now`.
    void enqueue(Index job);

    [[nodiscard]] Time now() const { return now_; }
    /// Unset while it waits.
    [[nodiscard]] std::optional<Exit> exit_of(Index job) const;
    /// As a snapshot would have shown it in the queue.
    [[nodiscard]] SeenJob pending_view(Index job) const;

    /// In the order of eligibility.
    [[nodiscard]] const std::vector<Index>& queue_of(Index partition);
    /// It lasts until the next call of `advance`, and has no capacity.
    [[nodiscard]] Moment moment_of(Index partition);
    /// Fills in the inputs about the partitions that are not the job's.
    void describe_elsewhere(Index job, Inputs& inputs);
    /// How many jobs wait or run in it.
    [[nodiscard]] std::size_t jobs_in(Index partition);

    /// For `Model::capacities`.
    [[nodiscard]] std::map<std::string, Amounts, std::less<>> capacities() const;
    [[nodiscard]] RunTimes run_times() const { return run_times_.summary(); }
    [[nodiscard]] UsualWaits usual_waits() { return waits_.summary(); }

private:
    struct Partition {
        /// It may still hold jobs that have left.
        std::vector<Index> queue;
        std::size_t waiting_jobs = 0;
        Load load;
        std::vector<SeenJob> running;
        /// Indexed like `running`.
        std::vector<Index> running_jobs;
        Amounts held{};
        /// The most that was held, on each of the latest days on which a job started.
        std::deque<std::pair<std::chrono::sys_days, Amounts>> peaks;
    };

    struct Event {
        Time time;
        /// What ends in a second makes room for what starts in it.
        enum Kind : std::uint8_t { end, exit } kind;
        Index job;

        auto operator<=>(const Event&) const = default;
    };

    void count(Partition& partition, const SeenJob& job, double tasks);
    void count_waiting(Index job, int change);
    void start(Index job, Time time);
    void end(Index job);

    const Trace& trace_;
    Time now_ = no_time;
    std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
    std::vector<bool> has_left_;
    std::map<Index, Partition> partitions_;
    /// Positions in `Partition::running`.
    std::unordered_map<Index, std::size_t> places_;
    Load load_;
    RunTimeLog run_times_;
    WaitLog waits_;
};

/// False if it was never eligible, or if the trace does not say when it left the queue.
[[nodiscard]] inline bool joins_queue(const TraceJob& job) {
    return job.progress == Progress::pending ||
           (job.progress != Progress::ineligible && job.recorded_wait >= Seconds{0});
}

/// Whether the trace gives its wait.
[[nodiscard]] inline bool has_started(const TraceJob& job) {
    return (job.progress == Progress::ended || job.progress == Progress::running) &&
           job.recorded_wait >= Seconds{0};
}

}  // namespace fairway::waits
