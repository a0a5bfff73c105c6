// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/contested_time.hpp"

#include <algorithm>
#include <utility>

namespace fairway::simulator {

ContestedTime::ContestedTime(std::span<const FinishedJob> runs, std::span<const Index> rivals) {
    struct Change {
        Tick time;
        Index rival;
        int jobs;
    };
    std::vector<Change> changes;
    std::vector<int> waiting;
    for (std::size_t at = 0; at < runs.size(); ++at) {
        if (runs[at].start == runs[at].arrival) continue;
        changes.push_back({runs[at].arrival, rivals[at], 1});
        changes.push_back({runs[at].start, rivals[at], -1});
        if (rivals[at] >= waiting.size()) waiting.resize(rivals[at] + 1);
    }
    std::sort(changes.begin(), changes.end(),
              [](const Change& left, const Change& right) { return left.time < right.time; });

    int rivals_waiting = 0;
    Tick last = 0;
    for (const Change& change : changes) {
        if (rivals_waiting >= 2 && change.time > last) add(last, change.time);
        last = change.time;
        int& jobs = waiting[change.rival];
        rivals_waiting -= jobs > 0 ? 1 : 0;
        jobs += change.jobs;
        rivals_waiting += jobs > 0 ? 1 : 0;
    }
}

ContestedTime::ContestedTime(std::span<const FinishedJob> runs) {
    std::vector<std::pair<Tick, Tick>> waits;
    for (const FinishedJob& run : runs) {
        if (run.arrival < run.start) waits.emplace_back(run.arrival, run.start);
    }
    std::sort(waits.begin(), waits.end());
    for (const auto& [from, until] : waits) add(from, until);
}

void ContestedTime::add(Tick from, Tick until) {
    if (intervals_.empty() || intervals_.back().until < from) {
        const Interval last = intervals_.empty() ? Interval{} : intervals_.back();
        intervals_.push_back({from, until, last.before + last.until - last.from});
    }
    intervals_.back().until = std::max(intervals_.back().until, until);
}

Tick ContestedTime::seconds_before(Tick time) const {
    const auto after =
        std::partition_point(intervals_.begin(), intervals_.end(),
                             [&](const Interval& each) { return each.from <= time; });
    if (after == intervals_.begin()) return 0;
    const Interval& interval = *std::prev(after);
    return interval.before + std::min(time, interval.until) - interval.from;
}

}  // namespace fairway::simulator
