// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "analysis/why/obstacle.hpp"
#include "analysis/why/rivals/turn.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"

namespace fairway::why {
namespace {

void explain_position(const Inquiry& inquiry, const QueueEntry& entry, JobAnswer& answer) {
    const JobRecord& job = *entry.job;
    if (entry.wait == WaitKind::turn) {
        Rivals rivals{inquiry};
        const Turn turn = explain_turn(inquiry, rivals, entry);
        answer.ahead = static_cast<std::uint32_t>(turn.ahead.entries.size());
        answer.verdict = turn.verdict;
        for (const std::string& sentence : turn.details) answer.add(sentence);
        answer.add(estimate_start(inquiry, entry, std::nullopt).sentence);
    }
    if (job.het_id != 0) {
        answer.details.emplace_back(
            "It is heterogeneous: only the backfill scheduler starts it, once all parts fit.");
    }
}

}  // namespace

const JobRecord& find_job(const Inquiry& inquiry, const JobName& name, std::string_view typed) {
    for (const QueueEntry& entry : inquiry.queue.entries()) {
        if (name.matches(*entry.job) && (!name.task || single_task(*entry.job))) return *entry.job;
    }
    const JobRecord* rest_of_array = nullptr;
    for (const JobRecord& job : inquiry.snapshot.jobs) {
        if (!name.matches(job)) continue;
        if (!job.pending()) return job;
        rest_of_array = &job;
    }
    if (rest_of_array != nullptr) return *rest_of_array;
    throw std::runtime_error(fmt::format(
        "no pending or running job {}{}; if it has ended, 'sacct -j {}' shows it", typed,
        inquiry.snapshot.whole_queue ? "" : " that PrivateData lets you see", name.id));
}

JobAnswer explain_job(const Inquiry& inquiry, const JobRecord& job, const QueueEntry* entry) {
    JobAnswer answer;
    answer.job = &job;
    answer.entry = entry;
    if (entry == nullptr) {
        answer.verdict =
            fmt::format("Job {} is not waiting: it started {} ago.", job_label(job),
                        in_words(std::max(inquiry.snapshot.taken - job.job.start, Seconds{0})));
        answer.breakdown.priority = job.priority;
        return answer;
    }
    explain_obstacle(inquiry.snapshot, *entry, answer);
    if (entry->position > 0) explain_position(inquiry, *entry, answer);
    answer.breakdown = break_down(inquiry, *entry, Causes::wanted);
    return answer;
}

Breakdown break_down(const Inquiry& inquiry, const QueueEntry& entry, Causes causes) {
    const std::uint32_t priority = entry.placement->priority;
    Breakdown result{.priority = priority};
    if (priority == 0) return result;
    if (entry.job->fixed_priority) {
        result.add_remainder(priority, "fixed", "set by an administrator");
    } else if (runs_basic(inquiry.snapshot)) {
        result.add_remainder(priority, "arrival", "priority/basic counts down by job");
    } else {
        result =
            report_of(inquiry.settings).break_down(inquiry, *entry.job, *entry.placement, causes);
        result.add_remainder(
            priority, "other",
            inquiry.snapshot.unseen.empty()
                ? "what has changed since the controller's last cycle, or was set by hand"
                : "what cannot be seen here, or has changed since the controller's last cycle");
    }
    return result;
}

std::string_view name_of(WaitKind wait) {
    constexpr std::array names{"held",  "dependency", "begin_time",   "array_throttle",
                               "limit", "request",    "circumstance", "turn"};
    return names.at(static_cast<std::size_t>(wait));
}

}  // namespace fairway::why
