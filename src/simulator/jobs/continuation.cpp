// SPDX-License-Identifier: GPL-2.0-or-later
// A trace that goes on from a snapshot.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

#include "rules/job_names.hpp"
#include "simulator/jobs/snapshot_jobs.hpp"

namespace fairway::simulator {
namespace {

/// Gives a row of the snapshot what the trace knows of the same job's future.
void take_from(const TraceJob& traced, Trace& trace, TraceJob& row) {
    CarriedJob& carried = trace.carried[row.carried];
    row.run_time = traced.run_time;
    row.failed = traced.failed;
    if (traced.recorded_wait >= Seconds{0}) {
        const Time start = traced.eligible + traced.recorded_wait;
        row.recorded_wait = std::max(start - row.eligible, Seconds{0});
    }
    if (row.group == 0) row.group = traced.group;
    if (!carried.held) return;
    // It ran in the end, so somebody released it. Other tasks of its record may not have.
    trace.carried.push_back(CarriedJob{carried});
    trace.carried.back().held = false;
    row.carried = static_cast<Index>(trace.carried.size() - 1);
    row.eligible = std::max(traced.eligible, trace.resumed_at);
    row.recorded_wait = traced.recorded_wait;
}

}  // namespace

Trace continued(const Snapshot& snapshot, Trace trace) {
    const Time now = snapshot.taken;
    std::size_t count = trace.jobs.size();
    for (const JobRecord& record : snapshot.jobs) count += task_count(record);
    if (count > most_trace_jobs)
        throw std::runtime_error("the snapshot and the trace have more than 20,000,000 jobs");
    const auto is_too_late = [&](const TraceJob& job) {
        return job.eligible > now + longest_trace;
    };
    if (std::ranges::any_of(trace.jobs, is_too_late))
        throw std::runtime_error("the trace ends more than 30 years after the snapshot was taken");

    std::vector<TraceJob> rows = task_rows(snapshot, trace);
    std::unordered_map<std::string, Index> unmatched;
    for (Index at = 0; at < rows.size() && !trace.jobs.empty(); ++at) {
        unmatched.emplace(rows[at].id, at);
    }
    std::size_t lacking = 0;
    for (TraceJob& job : trace.jobs) {
        const Time start = job.eligible + std::max(job.recorded_wait, Seconds{0});
        const auto same = job.submit <= now ? unmatched.find(job.id) : unmatched.end();
        // With no recorded start, only the snapshot can tell that it has not ended.
        const bool is_over = job.submit < now && start + job.run_time < now &&
                             (job.recorded_wait >= Seconds{0} || same == unmatched.end());
        if (is_over) {
            ++trace.skipped["ended before the snapshot"];
        } else if (same != unmatched.end()) {
            take_from(job, trace, rows[same->second]);
            unmatched.erase(same);
        } else {
            lacking += job.submit < now ? 1 : 0;
            if (start < now) job.run_time = std::max(start + job.run_time - now, Seconds{0});
            rows.push_back(std::move(job));
        }
    }
    if (lacking > 0) {
        trace.notes.push_back(fmt::format(
            "Earlier jobs that the snapshot lacks arrived at its time, with what they had left to "
            "run: {}.",
            lacking));
    }
    const auto to_limit = std::ranges::count(rows, Seconds{-1}, &TraceJob::run_time);
    if (to_limit > 0) {
        trace.notes.push_back(fmt::format(
            "Jobs of the snapshot ran to their time limits, at most a year, and succeeded: {}.",
            to_limit));
    }
    std::ranges::stable_sort(rows, {}, &TraceJob::submit);
    trace.jobs = std::move(rows);
    return trace;
}

}  // namespace fairway::simulator
