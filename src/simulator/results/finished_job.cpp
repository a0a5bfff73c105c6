// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/finished_job.hpp"

#include <algorithm>
#include <map>

namespace fairway::simulator {
namespace {

/// A time at which a job stopped running before its work was done.
struct Halt {
    /// Of the run that it ended.
    Time start;
    Time at;
    std::uint32_t cpus;
    BillingRate billing;
    bool requeued;
};

/// By job, earliest first.
std::map<Index, std::vector<Halt>> halts_of(const Replay& replay) {
    std::map<Index, std::vector<Halt>> halts;
    for (const Interruption& cut : replay.interruptions) {
        halts[cut.job].push_back({cut.start, cut.end, cut.cpus, cut.billing, cut.requeued});
    }
    for (auto& [job, list] : halts) {
        std::stable_sort(list.begin(), list.end(),
                         [](const Halt& one, const Halt& other) { return one.at < other.at; });
    }
    return halts;
}

}  // namespace

Time replay_begin(const Trace& trace, const Replay& replay) {
    Time begin = Time::max();
    for (const Outcome& outcome : replay.jobs) {
        if (outcome.ran()) begin = std::min(begin, outcome.eligible);
    }
    for (const Interruption& cut : replay.interruptions) begin = std::min(begin, cut.start);
    if (begin == Time::max()) return no_time;
    return trace.resumed_at == no_time ? begin : trace.resumed_at;
}

bool was_running(const Trace& trace, const TraceJob& job) {
    return job.carried != no_index && trace.carried[job.carried].start != no_time;
}

std::vector<FinishedJob> finished_jobs(const Trace& trace, const Replay& replay, Time begin) {
    const auto tick = [&](Time time) { return ticks(std::max(time, begin) - begin); };
    const std::map<Index, std::vector<Halt>> halts = halts_of(replay);
    std::vector<FinishedJob> runs;
    runs.reserve(trace.jobs.size() + replay.interruptions.size());
    for (Index at = 0; at < trace.jobs.size(); ++at) {
        const Outcome& outcome = replay.jobs[at];
        if (outcome.association == no_index) continue;
        Time since = outcome.eligible;
        const auto add = [&](BillingRate billing, std::uint32_t cpus, Time start, Time end) {
            runs.push_back({billing, outcome.association, cpus, tick(std::min(since, start)),
                            tick(start), tick(end)});
            since = end;
        };
        bool cancelled = false;
        if (const auto found = halts.find(at); found != halts.end()) {
            for (const Halt& halt : found->second) {
                add(halt.billing, halt.cpus, halt.start, halt.at);
                runs.back().lost = ticks(halt.at - halt.start);
                runs.back().interrupted = &halt == found->second.data();
                cancelled = !halt.requeued;
            }
        }
        if (!outcome.ran()) continue;
        if (!cancelled) add(outcome.billing, outcome.cpus, outcome.start(), outcome.end());
        if (!was_running(trace, trace.jobs[at])) runs.back().wait = ticks(outcome.wait);
    }
    std::stable_sort(
        runs.begin(), runs.end(),
        [](const FinishedJob& one, const FinishedJob& other) { return one.wait < other.wait; });
    return runs;
}

}  // namespace fairway::simulator
