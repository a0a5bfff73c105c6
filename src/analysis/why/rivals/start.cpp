// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/rivals/start.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <iterator>
#include <vector>

#include "analysis/why/rivals/task_room.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"
#include "rules/time_limit.hpp"

namespace fairway::why {
namespace {

/// Slurm starts an array's tasks in the order of their numbers.
std::uint32_t tasks_before(const JobArray& array, std::uint32_t task) {
    // The largest MaxArraySize.
    constexpr std::uint64_t most = 4'000'001;
    std::uint64_t count = 0;
    for (const JobRecord* record : array.pending) {
        if (record->hold != Hold::none) continue;
        for (const TaskRange& range : task_ranges(*record)) {
            if (range.first < task)
                count += (std::min(range.last, task - 1) - range.first) / range.step + 1;
        }
    }
    return static_cast<std::uint32_t>(std::min(count, most));
}

/// When each of the tasks that run at once can make way for another, in rising order. Empty if
/// that cannot be told.
std::vector<Time> openings(const Inquiry& inquiry, const QueueEntry& entry, const JobArray& array,
                           std::uint32_t wanted, bool is_stuck) {
    const Time now = inquiry.snapshot.taken;
    std::vector<Time> ends;
    ends.reserve(array.running.size());
    for (const JobRecord* task : array.running) ends.push_back(latest_end(*task, now));
    std::ranges::sort(ends);
    const std::optional<std::uint32_t> allowed = tasks_allowed(inquiry, entry, array);
    const bool is_full = allowed && ends.size() >= *allowed;
    if (is_stuck && !is_full) return {};
    // The first to end only bring it back under a throttle that was lowered.
    if (is_full) return {ends.end() - *allowed, ends.end()};

    std::optional<std::vector<Time>> room =
        room_on_nodes(inquiry, entry, wanted + static_cast<std::uint32_t>(ends.size()));
    if (!room) return ends;
    if (!allowed || room->size() <= *allowed) return std::move(*room);
    // Beyond the places that are left under the limit, only its own tasks make way.
    std::vector<Time> others;
    std::ranges::set_difference(*room, ends, std::back_inserter(others));
    others.resize(std::min(others.size(), *allowed - ends.size()));
    ends.insert(ends.end(), others.begin(), others.end());
    std::ranges::sort(ends);
    return ends;
}

/// Of the task that has `before` others before it. `Time::max()` if no opening ever comes.
Time start_of(const std::vector<Time>& openings, Seconds length, std::uint32_t before) {
    // Each task takes the earliest opening, and those that tasks leave come in rising order too.
    auto next = openings.begin();
    std::deque<Time> left;
    for (;; --before) {
        const bool is_first_use = left.empty() || (next != openings.end() && *next <= left.front());
        const Time start = is_first_use ? *next++ : left.front();
        if (before == 0 || start == Time::max()) return start;
        if (!is_first_use) left.pop_front();
        left.push_back(start + length);
    }
}

std::string roughly(Seconds span) {
    using std::chrono::round;
    if (span < std::chrono::minutes{2}) return in_words(span);
    if (span < std::chrono::days{1}) return in_words(round<std::chrono::minutes>(span));
    const auto hours = round<std::chrono::hours>(span);
    return fmt::format("{} ({})", counted(static_cast<double>(hours.count()), "hour"),
                       in_words(hours));
}

StartEstimate slurms_estimate(const Inquiry& inquiry, const JobRecord& job) {
    if (job.expected_start <= inquiry.snapshot.taken) return {};
    const Seconds after = job.expected_start - inquiry.snapshot.taken;
    return {.after = after,
            .sentence = fmt::format("Slurm expects it to start in {}.", in_words(after))};
}

/// Adds the time to `estimate`, which has the tasks before it.
void add_task_start(const Inquiry& inquiry, const QueueEntry& entry, const JobArray& array,
                    const JobsAhead* ahead, StartEstimate& estimate) {
    const JobRecord& job = *entry.job;
    const Seconds length = bounded_or(job.job.time_limit, Seconds{0});
    const std::uint32_t before = estimate.tasks_before;
    const std::vector<Time> free = openings(inquiry, entry, array, before + 1, ahead == nullptr);
    if (free.empty() || (length == Seconds{0} && before > 0)) return;
    const Time start = start_of(free, length, before);
    if (start == Time::max()) return;

    // What the jobs ahead will take is not known, so only the array's own pace can be told.
    const bool has_rivals =
        ahead != nullptr && std::ranges::any_of(ahead->entries, [&](const QueueEntry* other) {
            return other->job->array_id != job.array_id;
        });
    const Seconds wait = start - (has_rivals ? free.front() : inquiry.snapshot.taken);
    if (wait == Seconds{0}) return;
    if (!has_rivals) estimate.after = wait;
    if (before >= free.size())
        estimate.clause += fmt::format(", {} at a time", grouped(static_cast<double>(free.size())));
    estimate.clause +=
        fmt::format("{}it starts {}about {}{}", before > 0 ? ", so " : "", has_rivals ? "" : "in ",
                    roughly(wait), has_rivals ? " after the first of them" : "");
    estimate.sentence =
        "That start holds if each job and task runs to its time limit, and no other job or "
        "reservation comes between.";
}

}  // namespace

StartEstimate estimate_start(const Inquiry& inquiry, const QueueEntry& entry,
                             const JobsAhead* ahead, std::optional<std::uint32_t> task) {
    const JobRecord& job = *entry.job;
    const JobArray* const array =
        job.array_id != 0 ? inquiry.finder.related().array(job.array_id) : nullptr;
    // Backfill moves the estimate of an array's record on with each task that it plans.
    const bool has_own_estimate = ahead != nullptr && (array == nullptr || single_task(job));
    StartEstimate estimate = has_own_estimate ? slurms_estimate(inquiry, job) : StartEstimate{};
    const std::vector<TaskRange> ranges = task_ranges(job);
    if (array == nullptr || ranges.empty()) return estimate;

    const std::uint32_t number = task.value_or(ranges.front().first);
    const bool is_listed = !is_cut_short(job) || number <= ranges.back().last;
    estimate.tasks_before = tasks_before(*array, number);
    if (estimate.tasks_before > 0) {
        estimate.clause =
            fmt::format("{}{} of its array {} before it", is_listed ? "" : "at least ",
                        counted(estimate.tasks_before, "pending task"),
                        estimate.tasks_before == 1 ? "goes" : "go");
    }
    if (is_listed && !estimate.after) add_task_start(inquiry, entry, *array, ahead, estimate);
    return estimate;
}

}  // namespace fairway::why
