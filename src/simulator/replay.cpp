// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/replay.hpp"

#include <stdexcept>
#include <utility>

#include "simulator/jobs/event_loop.hpp"
#include "simulator/jobs/intake.hpp"

namespace fairway::simulator {
namespace {

class OutcomeRecorder final : public Witness {
public:
    OutcomeRecorder(const SchedulerState& state, Replay& result, const EndObserver& observer)
        : state_(state), result_(result), observer_(observer) {}

    void queued(Index row, Time eligible, Release /*release*/) override {
        result_.jobs[row].eligible = eligible;
    }

    void ended(const LiveJob& live) override {
        const Time start = state_.time_at(live.start);
        const Time end = state_.time_at(state_.now);
        const bool requeued = live.ending == Ending::requeued;
        if (requeued || live.ending == Ending::cancelled) {
            result_.interruptions.push_back(
                {live.row, start, end, live.job.cpus, live.job.billing, requeued});
        }
        Outcome& outcome = result_.jobs[live.row];
        outcome.partition = live.job.partition;
        if (requeued) return;
        outcome.wait = start - outcome.eligible;
        outcome.elapsed = end - start;
        outcome.billing = live.job.billing;
        outcome.association = live.job.association;
        outcome.cpus = live.job.cpus;
        if (observer_) observer_(live.row, live.nodes);
    }

    void lost(Index /*row*/, const Loss& loss) override {
        ++result_.skipped[std::string{loss.cause}];
    }

private:
    const SchedulerState& state_;
    Replay& result_;
    const EndObserver& observer_;
};

}  // namespace

Replay replay(const Trace& trace, Scenario scenario, const EndObserver& observer) {
    Workload workload = bind_trace(trace, scenario);
    Replay result{.notes = std::move(workload.notes)};
    result.jobs.reserve(trace.jobs.size());
    for (Index row = 0; row < trace.jobs.size(); ++row) {
        result.jobs.push_back(
            {.eligible = trace.jobs[row].eligible, .association = workload.jobs[row].association});
    }
    if (!trace.jobs.empty()) {
        SchedulerState state{scenario, workload.requests, origin_of(trace)};
        OutcomeRecorder recorder{state, result, observer};
        if (run_events(trace, scenario, workload, state, {}, recorder) != Stop::finished) {
            throw std::runtime_error(
                "these nodes would need more than 55 years for the trace; is it the right "
                "slurm.conf?");
        }
        for (const Pause& pause : state.pauses) {
            result.suspensions.push_back(
                {pause.row, state.time_at(pause.from), state.time_at(pause.until)});
        }
    }
    const std::vector<std::string> left_out = workload.requests.left_out();
    result.notes.insert(result.notes.end(), left_out.begin(), left_out.end());
    result.cluster = std::move(scenario.site.cluster);
    return result;
}

}  // namespace fairway::simulator
