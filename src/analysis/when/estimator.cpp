// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/estimator.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "analysis/when/learned.hpp"
#include "analysis/when/task_room.hpp"

namespace fairway::when {

Estimator::Estimator(const why::Inquiry& inquiry, waits::LoadedModel model)
    : inquiry_(inquiry), model_(std::move(model)) {}

const waits::Model* Estimator::model() const {
    return model_.model && inquiry_.snapshot.whole_queue ? &*model_.model : nullptr;
}

std::string_view Estimator::why_no_model() const {
    if (!inquiry_.snapshot.whole_queue) return "PrivateData hides other people's jobs";
    return model_.missing ? "there is no model of this site's waits"
                          : "the model of this site's waits cannot be used";
}

void Estimator::plan(std::span<Waiter> waiters, const simulator::PlanRequest& request) {
    simulator::Plan made = add_planned_starts(inquiry_, request, waiters);
    steps_ += made.steps;
    for (std::string& note : made.notes) {
        if (std::ranges::count(notes_, note) == 0) notes_.push_back(std::move(note));
    }
}

void Estimator::estimate(std::vector<Waiter>& waiters, const simulator::PlanRequest& request) {
    const waits::Model* const used = model();
    if (used == nullptr) {
        plan(waiters, request);
        for (Waiter& waiter : waiters)
            waiter.start.first.why_no_bound = waiter.start.last.why_no_bound = why_no_model();
        return;
    }
    Prerequisites prerequisites{inquiry_.snapshot};
    std::vector<Waiter> all;
    for (const JobRecord* job : prerequisites.of(waiters))
        all.push_back(queued_waiter(inquiry_, *job, all_tasks));
    const std::size_t depended_on = all.size();
    const bool needs_more_tasks =
        request.most_tasks != all_tasks &&
        std::ranges::any_of(all, [](const Waiter& each) { return each.last_task > 0; });
    std::ranges::move(waiters, std::back_inserter(all));
    const std::span<Waiter> asked = std::span{all}.subspan(depended_on);
    if (needs_more_tasks) plan(std::span{all}.first(depended_on), {.extra = request.extra});
    plan(needs_more_tasks ? asked : all, request);
    add_learned_starts(inquiry_, *used, prerequisites, all, depended_on);
    std::ranges::move(asked, waiters.begin());
}

std::vector<Waiter> Estimator::queued(std::span<const JobRecord* const> jobs,
                                      std::uint32_t most_tasks) {
    std::vector<Waiter> waiters;
    waiters.reserve(jobs.size());
    for (const JobRecord* job : jobs) waiters.push_back(queued_waiter(inquiry_, *job, most_tasks));
    estimate(waiters, {.most_tasks = most_tasks});
    return waiters;
}

Start Estimator::of_task(const JobRecord& job, std::optional<std::uint32_t> task) {
    if (job.placements.empty()) return {.why_no_time = "it is in no partition that can be seen"};
    if (task && !is_listed(job, *task))
        return {.why_no_time = "Slurm's list of the pending tasks is cut short before it"};
    const JobRecord* const only = &job;
    return queued({&only, 1}, task ? tasks_before(job, *task) + 1 : 1).front().start.last;
}

Waiter Estimator::submitted(const JobRecord& job, simulator::PlanRequest request) {
    request.extra = {&job, 1};
    std::vector<Waiter> waiters{new_waiter(inquiry_, job, request.most_tasks)};
    estimate(waiters, request);
    return std::move(waiters.front());
}

}  // namespace fairway::when
