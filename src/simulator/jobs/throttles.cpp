// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/jobs/throttles.hpp"

#include <algorithm>
#include <unordered_map>

#include "rules/job_names.hpp"

namespace fairway::simulator {
namespace {

/// 0 for a job that is in no array.
std::uint32_t array_of(const TraceJob& job) {
    if (job.id.find('_') == std::string::npos) return 0;
    return JobName::parse(job.id).value_or(JobName{}).id;
}

}  // namespace

Throttles::Throttles(const Trace& trace) {
    if (std::ranges::all_of(trace.requirements,
                            [](const Requirements& each) { return each.array_throttle == 0; })) {
        return;
    }
    // Slurm reports it with some of an array's records only.
    std::unordered_map<std::uint32_t, Index> by_array;
    for (const TraceJob& job : trace.jobs) {
        const std::uint32_t most = trace.requirements[job.requirements].array_throttle;
        if (most == 0 || array_of(job) == 0) continue;
        const auto [entry, is_new] =
            by_array.try_emplace(array_of(job), static_cast<Index>(throttles_.size()));
        if (is_new) throttles_.emplace_back();
        std::int64_t& room = throttles_[entry->second].room;
        room = std::max<std::int64_t>(room, most);
    }
    at_.assign(trace.jobs.size(), no_index);
    for (Index row = 0; row < trace.jobs.size(); ++row) {
        const auto found = by_array.find(array_of(trace.jobs[row]));
        if (found == by_array.end()) continue;
        at_[row] = found->second;
        Time& eligible = throttles_[found->second].eligible;
        eligible = std::min(eligible, trace.jobs[row].eligible);
    }
}

}  // namespace fairway::simulator
