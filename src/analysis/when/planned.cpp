// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/planned.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "analysis/when/task_room.hpp"
#include "analysis/why/obstacles/causes.hpp"
#include "analysis/why/obstacles/waiting.hpp"
#include "base/wording.hpp"
#include "rules/time_limit.hpp"

namespace fairway::when {
namespace {

using simulator::Verdict;
using why::ObstacleKind;

/// Why no plan can give it a time; empty if one may.
std::string refusal_of(const Waiter& waiter) {
    const why::Cause& cause = waiter.cause;
    if (cause.never) return "it can never start as it is";
    if (cause.kind == ObstacleKind::held) return "it is held";
    // These reasons are only left over from a wait that has ended.
    const WaitKind reason = kind_of_reason(waiter.job->reason);
    const bool is_stale = reason == WaitKind::begin_time || reason == WaitKind::array_throttle;
    if (cause.kind != ObstacleKind::unknown || !cause.stuck || is_stale) return {};
    return "what holds it cannot be seen here";
}

Start planned_at(Time time) {
    return {.basis = Basis::plan, .likely = time, .planned = time};
}

Start start_of(const simulator::Plan& plan, const simulator::PlannedStart& planned, Verdict verdict,
               Time time) {
    Start start;
    switch (verdict) {
        case Verdict::starts: return planned_at(time);
        case Verdict::held: start.why_no_time = "it is held"; break;
        case Verdict::stuck_behind:
            start.why_no_time = fmt::format(
                "it depends on {}, which has none",
                planned.cause.job != nullptr ? "job " + job_label(*planned.cause.job) : "a job");
            break;
        case Verdict::beyond_horizon:
            start.why_no_time = "nothing makes way for it as far ahead as the plan looks";
            break;
        case Verdict::beyond_budget:
            start.not_before = planned.not_before;
            start.why_no_time = "too many jobs go before it to plan them all";
            break;
        case Verdict::never:
        case Verdict::unknown:
            start.why_no_time = planned.why.empty() ? plan.failure : planned.why;
            break;
    }
    return start;
}

/// Without nodes nothing can be planned, but an array's tasks still take each other's places.
void follow_running_tasks(const why::Inquiry& inquiry, Waiter& waiter) {
    const JobRecord& job = *waiter.job;
    const JobArray* const array = array_of(inquiry, job);
    const std::vector<TaskRange> ranges = task_ranges(job);
    const ObstacleKind kind = waiter.cause.kind;
    const bool is_paced = !waiter.cause.stuck || kind == ObstacleKind::array_throttle;
    if (array == nullptr || array->running.empty() || ranges.empty() || !is_paced) return;
    std::vector<Time> ends;
    ends.reserve(array->running.size());
    for (const JobRecord* task : array->running)
        ends.push_back(latest_end(*task, inquiry.snapshot.taken));
    std::ranges::sort(ends);
    const std::size_t places = tasks_at_once(inquiry, job, *waiter.placement).value_or(0);
    const Seconds length = bounded_or(job.job.time_limit, Seconds{0});
    if (places == 0 || length == Seconds{0} || ends.back() == Time::max()) return;
    // The first to end only bring it back under a throttle that was lowered.
    const auto openings = std::span{ends}.last(places);
    const auto after = [&](std::size_t before) {
        return planned_at(openings[before % places] +
                          length * static_cast<Seconds::rep>(before / places));
    };
    const std::size_t others = tasks_before(*array, ranges.front().first);
    waiter.start = {after(others), after(others + waiter.last_task)};
}

void take_slurms_estimate(const Snapshot& snapshot, Waiter& waiter) {
    const JobRecord& job = *waiter.job;
    Start& start = waiter.start.first;
    // Backfill moves the estimate of an array's record on with each task that it plans.
    if (task_count(job) > 1 || waiter.cause.stuck || job.expected_start <= snapshot.taken) return;
    start.basis = Basis::slurm;
    start.likely = job.expected_start;
    start.why_no_time.clear();
    waiter.start.last = start;
}

/// Whether the plan starts it at once, although `why` found something that only time can remove.
bool contradicts_why(const Waiter& waiter, const Snapshot& snapshot) {
    const ObstacleKind kind = waiter.cause.kind;
    // A job that is preempted frees its licences, and its room under a limit, at once.
    if (snapshot.queue_rules.preemption != Preemption::none &&
        (kind == ObstacleKind::limit || kind == ObstacleKind::licence)) {
        return false;
    }
    return kind >= ObstacleKind::reservation && kind < ObstacleKind::unknown &&
           waiter.start.first.is_known() && waiter.start.first.planned <= snapshot.taken;
}

Waiter waiter_of(const JobRecord& job, std::uint32_t most_tasks) {
    return {.job = &job, .last_task = std::min(task_count(job), most_tasks) - 1};
}

}  // namespace

Time latest_end(const JobRecord& job, Time now) {
    const Seconds limit = bounded_or(job.job.time_limit, Seconds{0});
    if (limit == Seconds{0}) return Time::max();
    return std::max(job.end != no_time ? job.end : job.job.start + limit, now);
}

Waiter queued_waiter(const why::Inquiry& inquiry, const JobRecord& job, std::uint32_t most_tasks) {
    Waiter waiter = waiter_of(job, most_tasks);
    waiter.placement = &inquiry.finder.best_placement(job, job.placements.front());
    waiter.cause = inquiry.finder.cause(job, *waiter.placement);
    return waiter;
}

Waiter new_waiter(const why::Inquiry& inquiry, const JobRecord& job, std::uint32_t most_tasks) {
    Waiter waiter = waiter_of(job, most_tasks);
    for (const Placement& placement : job.placements) {
        const std::vector<why::Obstacle> found = inquiry.finder.obstacles(job, placement);
        why::Cause first =
            why::short_cause(inquiry.cluster, found.empty() ? why::Obstacle{} : found.front());
        if (waiter.placement != nullptr &&
            why::naming_order(first) <= why::naming_order(waiter.cause))
            continue;
        waiter.placement = &placement;
        waiter.cause = std::move(first);
    }
    return waiter;
}

simulator::Plan add_planned_starts(const why::Inquiry& inquiry, simulator::PlanRequest request,
                                   std::span<Waiter> waiters) {
    const Snapshot& snapshot = inquiry.snapshot;
    std::unordered_map<const JobRecord*, std::size_t> positions;
    for (Waiter& waiter : waiters) {
        waiter.start.first.why_no_time = waiter.start.last.why_no_time = refusal_of(waiter);
        if (waiter.start.first.why_no_time.empty() &&
            positions.try_emplace(waiter.job, request.wanted.size()).second) {
            request.wanted.push_back(waiter.job);
        }
    }
    if (request.wanted.empty()) return {};
    simulator::Plan plan = simulator::plan(snapshot, request);
    for (Waiter& waiter : waiters) {
        const auto position = positions.find(waiter.job);
        if (position == positions.end()) continue;
        const simulator::PlannedStart& planned = plan.starts[position->second];
        JobStart& start = waiter.start;
        start.first = start_of(plan, planned, planned.verdict, planned.first);
        start.first.cause = planned.cause;
        start.first.partition = planned.partition;
        start.last = waiter.last_task == 0
                         ? start.first
                         : start_of(plan, planned, planned.last_verdict, planned.last);
        if (contradicts_why(waiter, snapshot))
            start.first = start.last = Start{.why_no_time = "the plan cannot follow what holds it"};
        if (planned.verdict == Verdict::unknown || planned.verdict == Verdict::beyond_budget)
            take_slurms_estimate(snapshot, waiter);
        if (!start.first.is_known() && !snapshot.nodes) follow_running_tasks(inquiry, waiter);
    }
    if (!plan.not_modelled.empty())
        plan.notes.push_back(
            fmt::format("The plan takes no account of {}.", listed(plan.not_modelled)));
    return plan;
}

}  // namespace fairway::when
