// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "analysis/when/words.hpp"
#include "analysis/why/listing.hpp"
#include "base/text.hpp"
#include "rules/time_limit.hpp"

namespace fairway::when {
namespace {

std::optional<std::uint32_t> last_number(const JobRecord& job) {
    const std::vector<TaskRange> ranges = task_ranges(job);
    if (ranges.empty() || is_cut_short(job)) return std::nullopt;
    const TaskRange& last = ranges.back();
    return last.last - (last.last - last.first) % last.step;
}

/// The record that has the last pending task of the array; `job` itself if that was all it named.
const JobRecord& last_record(const why::Inquiry& inquiry, const Named& named) {
    const JobRecord& job = *named.job;
    if (job.array_id != named.name.id || named.name.rest_of_array) return job;
    const JobRecord* last = &job;
    for (const JobRecord* other : inquiry.finder.related().array(job.array_id)->pending) {
        if (!other->placements.empty() &&
            last_number(*other).value_or(all_tasks) > last_number(*last).value_or(all_tasks)) {
            last = other;
        }
    }
    return *last;
}

/// Adds the jobs ahead, which the finder leaves out, to the causes.
void add_causes(const why::Inquiry& inquiry, std::vector<Row>& rows) {
    std::unordered_map<const JobRecord*, const QueueEntry*> first_entries;
    std::unordered_map<const Placement*, const QueueEntry*> entries;
    for (const Row& row : rows) first_entries[row.job] = nullptr;
    for (const QueueEntry& entry : inquiry.queue.entries()) {
        const auto first = first_entries.find(entry.job);
        if (first == first_entries.end()) continue;
        if (first->second == nullptr) first->second = &entry;
        entries[entry.placement] = &entry;
    }
    why::Rivals rivals{inquiry};
    for (Row& row : rows) {
        const QueueEntry* const first = first_entries[row.job];
        if (first == nullptr) continue;
        const Placement& best = inquiry.finder.best_placement(*row.job, *first->placement);
        row.cause = why::cause_of(inquiry, rivals, *entries.at(&best));
    }
}

std::string deadline_sentence(const JobRecord& job, const Start& start) {
    const Seconds length = bounded_or(job.least_time, bounded_or(job.job.time_limit, Seconds{0}));
    if (job.deadline == no_time || !start.is_known() || start.likely + length <= job.deadline)
        return {};
    return fmt::format(
        "That is too late for its --deadline: Slurm cancels it unless it starts by {}.",
        clock_time(job.deadline - length));
}

std::string task_label(const JobRecord& job, std::optional<std::uint32_t> task) {
    return task ? fmt::format("{}_{}", job.array_id, *task) : job_label(job);
}

}  // namespace

std::string Row::label() const {
    return task_label(*job, task);
}

std::string Row::last_label() const {
    return last && last->number ? task_label(*job, last->number)
                                : fmt::format("{}_...", job->array_id);
}

Row row_of(const Waiter& waiter) {
    const JobRecord& job = *waiter.job;
    Row row{.job = &job, .cause = waiter.cause, .start = waiter.start.first};
    if (const auto ranges = task_ranges(job); !ranges.empty()) row.task = ranges.front().first;
    if (waiter.last_task > 0) row.last = {last_number(job), waiter.start.last};
    return row;
}

std::vector<Row> rows_of(Estimator& estimator, const std::vector<Named>& jobs) {
    const why::Inquiry& inquiry = estimator.inquiry();
    // A task in the middle of a record takes a plan of its own.
    const auto is_apart = [](const Named& named) {
        return named.job->placements.empty() || (named.name.task && task_count(*named.job) > 1);
    };
    std::vector<const JobRecord*> together;
    for (const Named& named : jobs) {
        if (is_apart(named)) continue;
        together.push_back(named.job);
        together.push_back(named.name.task ? named.job : &last_record(inquiry, named));
    }
    const std::vector<Waiter> waiters = estimator.queued(together, all_tasks);
    auto next = waiters.begin();
    std::vector<Row> rows;
    for (const Named& named : jobs) {
        if (is_apart(named)) {
            Row& row = rows.emplace_back(Row{.job = named.job, .task = named.name.task});
            if (named.job->pending()) row.start = estimator.of_task(*named.job, named.name.task);
            continue;
        }
        Row& row = rows.emplace_back(row_of(*next++));
        const Waiter& last = *next++;
        if (last.job != named.job) row.last = {last_number(*last.job), last.start.last};
    }
    add_causes(inquiry, rows);
    return rows;
}

std::vector<Row> pending_rows(Estimator& estimator, const std::optional<std::string>& user) {
    const why::Inquiry& inquiry = estimator.inquiry();
    std::vector<const JobRecord*> jobs;
    std::unordered_set<const JobRecord*> met;
    for (const QueueEntry& entry : inquiry.queue.entries()) {
        const JobRecord& job = *entry.job;
        const bool is_theirs = !user || equal_ignoring_case(job.user, *user) ||
                               std::to_string(job.job.user_id) == *user;
        if (is_theirs && met.insert(&job).second) jobs.push_back(&job);
    }
    std::vector<Row> rows;
    rows.reserve(jobs.size());
    for (const Waiter& waiter : estimator.queued(jobs, all_tasks)) rows.push_back(row_of(waiter));
    add_causes(inquiry, rows);
    std::ranges::stable_sort(rows, {}, [](const Row& row) {
        return std::tuple{!row.start.is_known(), !row.start.is_coming(), row.start.likely};
    });
    return rows;
}

why::Answer describe(const Snapshot& snapshot, const Row& row, std::string_view subject,
                     const std::vector<std::string>& obstacles) {
    const Time now = snapshot.taken;
    why::Answer answer{fmt::format("{} {}.", subject, start_predicate(row.start, now))};
    if (row.last && (row.start.is_known() || row.last->start.is_known())) {
        answer.add(
            fmt::format("The array's last task{} {}.",
                        row.last->number ? fmt::format(", number {},", *row.last->number) : "",
                        start_predicate(row.last->start, now)));
    }
    for (const std::string& sentence : obstacles) answer.add(sentence);
    answer.add(cause_sentence(*row.job, row.start));
    if (row.job->placements.size() > 1 && row.start.planned != no_time) {
        answer.add(fmt::format("In the plan it runs in partition {}.",
                               partition_name(snapshot.cluster, row.start.partition)));
    }
    answer.add(deadline_sentence(*row.job, row.start));
    answer.add(basis_sentence(row.start, now));
    if (row.start.bound != no_time && row.last && row.last->start.is_known() &&
        row.last->start.bound == no_time) {
        answer.add(fmt::format("No bound is claimed for the last task, as {}.",
                               row.last->start.why_no_bound));
    }
    return answer;
}

why::Answer describe_queued(const why::Inquiry& inquiry, const Row& row) {
    const JobRecord& job = *row.job;
    const why::JobAnswer found =
        why::explain_job(inquiry, job, why::best_entry(inquiry, job), row.task);
    if (found.entry == nullptr) return {found.verdict};
    std::vector<std::string> obstacles{found.verdict};
    if (found.obstacles.front().kind == why::ObstacleKind::unknown && !row.start.is_known())
        obstacles.insert(obstacles.end(), found.obstacles.front().details.begin(),
                         found.obstacles.front().details.end());
    why::Answer answer = describe(inquiry.snapshot, row, "Job " + row.label(), obstacles);
    // It knows of the jobs that are hidden from us.
    if (!inquiry.snapshot.whole_queue && row.start.basis == Basis::plan && task_count(job) == 1 &&
        job.expected_start > inquiry.snapshot.taken) {
        answer.add(fmt::format("Slurm, which sees all jobs, expects it to start at {}.",
                               clock_time(job.expected_start)));
    }
    if (!found.suggestions.empty()) {
        answer.add(fmt::format("'{} {}' says what would help.", inquiry.snapshot.command("why"),
                               row.label()));
    }
    return answer;
}

}  // namespace fairway::when
