// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/rivals/turn.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "analysis/queue/job_names.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"

namespace fairway::why {
namespace {

void describe_jobs_ahead(const Inquiry& inquiry, const QueueEntry& entry, Turn& answer) {
    const auto jobs = static_cast<std::uint32_t>(answer.ahead.entries.size());
    double tasks = 0;
    std::map<Decider, std::uint32_t> by_decider;
    std::map<std::string_view, std::uint32_t> by_user;
    for (const QueueEntry* other : answer.ahead.entries) {
        tasks += other->job->job.tasks;
        ++by_decider[inquiry.queue.precedence(*other, entry).decider];
        ++by_user[other->job->user];
    }
    // In the order of `Decider`.
    constexpr std::array grounds{
        "an expedited requeue", "the right to preempt it", "a reservation", "a higher PriorityTier",
        "a higher priority",    "an earlier submission",   "a lower job id"};
    std::vector<std::string> parts;
    for (const auto& [decider, count] : by_decider) {
        parts.push_back(
            fmt::format("{} by {}", grouped(count), grounds.at(static_cast<std::size_t>(decider))));
    }
    std::string sentence = "Ahead of it: " + listed(parts);
    if (tasks > jobs) {
        sentence += fmt::format("; with their array tasks they make {}", grouped(tasks));
    }
    answer.details.push_back(sentence + ".");

    const auto most = std::max_element(by_user.begin(), by_user.end(),
                                       [](auto& a, auto& b) { return a.second < b.second; });
    if (jobs > 2 && most->second > 1 && 4 * most->second >= jobs) {
        answer.details.push_back(
            fmt::format("{} of them are {}'s.", grouped(most->second), most->first));
    }
    answer.details.push_back(fmt::format("'fairway why {} {}' compares it with the first of them.",
                                         entry.job->job.id,
                                         answer.ahead.entries.front()->job->job.id));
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

}  // namespace

Turn explain_turn(const Inquiry& inquiry, Rivals& rivals, const QueueEntry& entry) {
    Turn turn;
    turn.ahead = rivals.ahead_of(entry);
    turn.verdict =
        turn_verdict(inquiry, entry, static_cast<std::uint32_t>(turn.ahead.entries.size()));
    turn.clause = "it waits its turn behind " +
                  counted(static_cast<double>(turn.ahead.entries.size()), "job");
    turn.add(place_sentence(inquiry, *entry.job));
    if (!turn.ahead.entries.empty()) describe_jobs_ahead(inquiry, entry, turn);
    return turn;
}

StartEstimate estimate_start(const Inquiry& inquiry, const QueueEntry& entry,
                             std::optional<std::uint32_t> /*task*/) {
    StartEstimate estimate;
    if (entry.job->expected_start > inquiry.snapshot.taken) {
        estimate.after = entry.job->expected_start - inquiry.snapshot.taken;
        estimate.sentence =
            fmt::format("Slurm expects it to start in {}.", in_words(*estimate.after));
    }
    return estimate;
}

}  // namespace fairway::why
