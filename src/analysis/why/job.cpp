// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <unordered_set>

#include "analysis/why/obstacle.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"

namespace fairway::why {
namespace {

/// The jobs that stand between an entry and the nodes.
struct JobsAhead {
    const JobRecord* first = nullptr;
    std::uint32_t jobs = 0;
    double tasks = 0;
    std::map<Decider, std::uint32_t> by_decider;
    std::map<std::string_view, std::uint32_t> by_user;
};

JobsAhead jobs_ahead(const Inquiry& inquiry, const QueueEntry& entry) {
    JobsAhead ahead;
    // A job has an entry for each partition and QOS, and for each heterogeneous component.
    std::unordered_set<std::uint32_t> met;
    const auto whole_id = [](const JobRecord& job) {
        return job.het_id != 0 ? job.het_id : job.job.id;
    };
    met.reserve(entry.position);
    met.insert(whole_id(*entry.job));
    for (const QueueEntry& other : inquiry.queue.entries().first(entry.position - 1)) {
        // Jobs that wait for the same thing as this one will be ahead once it comes.
        const bool in_line =
            other.wait == WaitKind::turn ||
            (other.wait == WaitKind::circumstance && other.job->reason == entry.job->reason);
        if (!in_line || !inquiry.queue.compete(entry, other)) continue;
        if (!met.insert(whole_id(*other.job)).second) continue;
        if (ahead.jobs++ == 0) ahead.first = other.job;
        ahead.tasks += other.job->job.tasks;
        ++ahead.by_decider[inquiry.queue.precedence(other, entry).decider];
        ++ahead.by_user[other.job->user];
    }
    return ahead;
}

void describe_jobs_ahead(const JobRecord& job, const JobsAhead& ahead, JobAnswer& answer) {
    // In the order of `Decider`.
    constexpr std::array grounds{
        "an expedited requeue", "the right to preempt it", "a reservation", "a higher PriorityTier",
        "a higher priority",    "an earlier submission",   "a lower job id"};
    std::vector<std::string> parts;
    for (const auto& [decider, count] : ahead.by_decider) {
        parts.push_back(
            fmt::format("{} by {}", grouped(count), grounds.at(static_cast<std::size_t>(decider))));
    }
    std::string sentence = "Ahead of it: " + listed(parts);
    if (ahead.tasks > ahead.jobs) {
        sentence += fmt::format("; with their array tasks they make {}", grouped(ahead.tasks));
    }
    answer.details.push_back(sentence + ".");

    const auto most = std::max_element(ahead.by_user.begin(), ahead.by_user.end(),
                                       [](auto& a, auto& b) { return a.second < b.second; });
    if (ahead.jobs > 2 && most->second > 1 && 4 * most->second >= ahead.jobs) {
        answer.details.push_back(
            fmt::format("{} of them are {}'s.", grouped(most->second), most->first));
    }
    answer.details.push_back(fmt::format("'fairway why {} {}' compares it with the first of them.",
                                         job.job.id, ahead.first->job.id));
}

std::string turn_verdict(const Inquiry& inquiry, const QueueEntry& entry, std::uint32_t ahead) {
    const std::string label = job_label(*entry.job);
    const bool sees_all = inquiry.snapshot.whole_queue;
    if (ahead > 0) {
        return fmt::format("Job {} waits its turn behind {}{}.", label, sees_all ? "" : "at least ",
                           counted(ahead, "job"));
    }
    if (entry.job->reason == "Resources") {
        return fmt::format("Job {} is next in line, and waits for resources to come free.", label);
    }
    if (!sees_all)
        return fmt::format("Job {} waits its turn; no job that you may see is ahead.", label);
    return fmt::format("Job {} is next in line: no job that wants its nodes is ahead of it.",
                       label);
}

std::string place_sentence(const Inquiry& inquiry, const JobRecord& job) {
    const bool several_qos = std::any_of(job.placements.begin(), job.placements.end(),
                                         [&](const Placement& p) { return p.qos != job.job.qos; });
    std::vector<std::string> places;
    for (const QueueEntry& entry : inquiry.queue.entries()) {
        if (entry.job != &job) continue;
        places.push_back(
            fmt::format("{} for partition {}{}{}", grouped(entry.position),
                        partition_name(inquiry.cluster, entry.placement->partition),
                        several_qos ? " with QOS " : "",
                        several_qos ? qos_name(inquiry.cluster, entry.placement->qos) : ""));
    }
    return fmt::format("In a queue of {} it has position {}.", grouped(inquiry.queue.length()),
                       listed(places));
}

void explain_position(const Inquiry& inquiry, const QueueEntry& entry, JobAnswer& answer) {
    const JobRecord& job = *entry.job;
    const JobsAhead ahead = jobs_ahead(inquiry, entry);
    answer.ahead = ahead.jobs;
    if (entry.wait == WaitKind::turn) answer.verdict = turn_verdict(inquiry, entry, ahead.jobs);
    answer.details.push_back(place_sentence(inquiry, job));
    const bool in_line = entry.wait == WaitKind::turn || entry.wait == WaitKind::circumstance;
    if (in_line && ahead.jobs > 0) describe_jobs_ahead(job, ahead, answer);
    if (job.het_id != 0) {
        answer.details.emplace_back(
            "It is heterogeneous: only the backfill scheduler starts it, once all parts fit.");
    }
    if (in_line && job.expected_start > inquiry.snapshot.taken) {
        answer.details.push_back(
            fmt::format("Slurm expects it to start in {}.",
                        in_words(job.expected_start - inquiry.snapshot.taken)));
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
