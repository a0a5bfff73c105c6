// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/rivals/turn.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <unordered_map>

#include "analysis/why/rivals/lead.hpp"
#include "base/wording.hpp"
#include "rules/job_names.hpp"

namespace fairway::why {
namespace {

std::string behind_clause(const Snapshot& snapshot, const JobsAhead& ahead) {
    constexpr std::size_t most_named = 3;
    std::vector<std::string> names;
    for (const QueueEntry* other : ahead.entries) {
        if (names.size() == most_named) break;
        names.push_back(fmt::format("{} ({})", job_label(*other->job), other->job->user));
    }
    return fmt::format("it waits its turn behind {}{}{} {}",
                       snapshot.whole_queue ? "" : "at least ",
                       counted(static_cast<double>(ahead.entries.size()), "job"),
                       ahead.entries.size() > most_named ? ", first" : ":", listed(names));
}

std::string position_sentence(const Inquiry& inquiry, const QueueEntry& entry, std::size_t ahead) {
    const std::string_view partition = partition_name(inquiry.cluster, entry.placement->partition);
    return fmt::format("It has position {}{}{}, among the jobs that {}could start on its nodes.",
                       grouped(static_cast<double>(ahead + 1)),
                       partition.empty() ? "" : " for partition ", partition,
                       inquiry.snapshot.whole_queue ? "" : "you may see and that ");
}

void describe_jobs_ahead(const Inquiry& inquiry, const QueueEntry& entry, Turn& turn) {
    // In the order of `Decider`.
    constexpr std::array grounds{
        "an expedited requeue", "the right to preempt it", "a reservation", "a higher PriorityTier",
        "a higher priority",    "an earlier submission",   "a lower job id"};
    const auto jobs = static_cast<double>(turn.ahead.entries.size());
    double tasks = 0;
    std::map<Decider, double> by_decider;
    std::unordered_map<std::string_view, double> by_user;
    std::string_view busiest;
    double most = 0;
    for (const QueueEntry* other : turn.ahead.entries) {
        tasks += other->job->job.tasks;
        ++by_decider[inquiry.queue.precedence(*other, entry).decider];
        if (++by_user[other->job->user] <= most) continue;
        ++most;
        busiest = other->job->user;
    }
    std::vector<std::string> parts;
    parts.reserve(by_decider.size());
    for (const auto& [decider, count] : by_decider) {
        parts.push_back(
            fmt::format("{} by {}", grouped(count), grounds.at(static_cast<std::size_t>(decider))));
    }
    turn.details.push_back(
        fmt::format("Ahead of it: {}{}.", listed(parts),
                    tasks > jobs ? "; with their array tasks they make " + grouped(tasks) : ""));
    if (jobs > 2 && most > 1 && 4 * most >= jobs) {
        turn.details.push_back(fmt::format("{} of them are {}'s.", grouped(most), busiest));
    }
}

/// A throttled array cannot start now, but its next task is tried as soon as one ends, and so
/// before this job can have what that one frees.
void note_throttled_array(const Inquiry& inquiry, const Rivals& rivals, const QueueEntry& entry,
                          Turn& turn) {
    const auto entries = inquiry.queue.entries();
    const auto array = std::ranges::find_if(entries, [&](const QueueEntry& other) {
        const JobRecord& job = *other.job;
        return job.array_throttle > 0 && job.array_id != entry.job->array_id &&
               inquiry.queue.precedence(other, entry).first_leads &&
               rivals.share_nodes(other, entry) &&
               inquiry.finder.cause(job, *other.placement).kind == ObstacleKind::array_throttle;
    });
    if (array == entries.end()) return;
    const std::string label = job_label(*array->job);
    turn.details.push_back(
        fmt::format("Job {} is throttled now, but its next task is tried before this job whenever "
                    "one of its tasks ends.",
                    label));
    const QueueEntry* const leader = &*array;
    if (const auto lead = lead_turn(inquiry, entry, {&leader, 1}); lead && lead->after) {
        turn.details.push_back(turn_sentence(*lead, "this job goes ahead of that array"));
    }
}

}  // namespace

Turn explain_turn(const Inquiry& inquiry, Rivals& rivals, const QueueEntry& entry) {
    Turn turn{.ahead = rivals.ahead_of(entry)};
    const std::vector<const QueueEntry*>& ahead = turn.ahead.entries;
    turn.details.push_back(position_sentence(inquiry, entry, ahead.size()));
    if (ahead.empty()) {
        note_throttled_array(inquiry, rivals, entry, turn);
        return turn;
    }

    turn.clause = behind_clause(inquiry.snapshot, turn.ahead);
    describe_jobs_ahead(inquiry, entry, turn);
    if (const auto lead = lead_turn(inquiry, entry, ahead); lead && lead->after) {
        turn.first_after = lead->after;
        turn.details.push_back(turn_sentence(
            *lead, ahead.size() == 1 ? "it goes ahead of job " + job_label(*ahead.front()->job)
                                     : "it goes ahead of them all"));
    }
    turn.details.push_back(fmt::format("'{} {} {}' compares it with the first of them.",
                                       inquiry.snapshot.command("why"), entry.job->job.id,
                                       ahead.front()->job->job.id));
    return turn;
}

}  // namespace fairway::why
