// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/finished_job.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

namespace fairway::simulator {
namespace {

/// By job, earliest first.
template <typename Event>
class EventsByJob {
public:
    explicit EventsByJob(std::vector<Event> events) : events_{std::move(events)} {
        std::stable_sort(events_.begin(), events_.end(), [](const Event& one, const Event& other) {
            return std::tie(one.job, one.start) < std::tie(other.job, other.start);
        });
    }

    /// Jobs must be asked for in rising order, and none left out.
    [[nodiscard]] std::span<const Event> take(Index job) {
        const std::size_t first = next_;
        while (next_ < events_.size() && events_[next_].job == job) ++next_;
        return std::span{events_}.subspan(first, next_ - first);
    }

private:
    std::vector<Event> events_;
    std::size_t next_ = 0;
};

/// Adds one job's stretches of waiting and running to a list.
class Stretches {
public:
    Stretches(std::vector<FinishedJob>& runs, Time begin, const Outcome& outcome,
              std::span<const Suspension> pauses)
        : runs_{runs},
          begin_{begin},
          association_{outcome.association},
          partition_{outcome.partition},
          since_{outcome.eligible},
          pauses_{pauses} {}

    /// Returns its last stretch.
    FinishedJob& add_run(BillingRate billing, std::uint32_t cpus, Time start, Time end) {
        const auto add = [&](Time from, Time until) {
            runs_.push_back({billing, association_, cpus, tick(std::min(since_, from)), tick(from),
                             tick(until)});
            runs_.back().partition = partition_;
            since_ = until;
        };
        Seconds suspended{0};
        Time from = start;
        for (; !pauses_.empty() && pauses_.front().end <= end; pauses_ = pauses_.subspan(1)) {
            add(from, pauses_.front().start);
            from = pauses_.front().end;
            suspended += from - pauses_.front().start;
        }
        add(from, end);
        runs_.back().suspended = ticks(suspended);
        runs_.back().worked = ticks(end - start - suspended);
        return runs_.back();
    }

private:
    [[nodiscard]] Tick tick(Time time) const { return ticks(std::max(time, begin_) - begin_); }

    std::vector<FinishedJob>& runs_;
    Time begin_;
    Index association_;
    Index partition_;
    Time since_;
    std::span<const Suspension> pauses_;
};

}  // namespace

Time replay_begin(const Trace& trace, const Replay& replay) {
    Time begin = Time::max();
    for (const Outcome& outcome : replay.jobs) {
        if (outcome.ran()) begin = std::min(begin, outcome.eligible);
    }
    if (begin == Time::max()) return no_time;
    return trace.resumed_at == no_time ? begin : trace.resumed_at;
}

bool was_running(const Trace& trace, const TraceJob& job) {
    return job.carried != no_index && trace.carried[job.carried].start != no_time;
}

std::vector<FinishedJob> finished_jobs(const Trace& trace, const Replay& replay, Time begin) {
    EventsByJob interruptions{replay.interruptions};
    EventsByJob suspensions{replay.suspensions};
    std::vector<FinishedJob> runs;
    runs.reserve(trace.jobs.size() + replay.interruptions.size() + replay.suspensions.size());
    for (Index at = 0; at < trace.jobs.size(); ++at) {
        const Outcome& outcome = replay.jobs[at];
        const std::span<const Interruption> cuts = interruptions.take(at);
        const std::span<const Suspension> pauses = suspensions.take(at);
        if (!outcome.ran() && cuts.empty()) continue;
        Stretches stretches{runs, begin, outcome, pauses};
        for (const Interruption& cut : cuts) {
            FinishedJob& last = stretches.add_run(cut.billing, cut.cpus, cut.start, cut.end);
            last.lost = last.worked;
        }
        if (outcome.ran() && (cuts.empty() || cuts.back().requeued)) {
            stretches.add_run(outcome.billing, outcome.cpus, outcome.start(), outcome.end());
        }
        runs.back().interrupted = !cuts.empty() || !pauses.empty();
        if (outcome.ran() && !was_running(trace, trace.jobs[at]))
            runs.back().wait = ticks(outcome.wait);
    }
    std::stable_sort(
        runs.begin(), runs.end(),
        [](const FinishedJob& one, const FinishedJob& other) { return one.wait < other.wait; });
    return runs;
}

}  // namespace fairway::simulator
