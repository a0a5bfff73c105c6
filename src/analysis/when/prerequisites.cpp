// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/prerequisites.hpp"

#include <algorithm>
#include <unordered_set>

#include "analysis/why/obstacles/dependency.hpp"
#include "rules/time_limit.hpp"

namespace fairway::when {

const Prerequisites::Jobs& Prerequisites::targets_of(const JobRecord& job,
                                                     const Dependency& dependency) {
    const bool is_singleton = dependency.type == DependencyType::singleton;
    const auto [known, is_new] =
        targets_.try_emplace({dependency.text, is_singleton ? &job : nullptr});
    if (is_new) known->second = why::jobs_awaited(job, dependency, related_, {});
    return known->second;
}

std::vector<const JobRecord*> Prerequisites::of(std::span<const Waiter> waiters) {
    Jobs found;
    std::unordered_set<const JobRecord*> met;
    std::unordered_set<const Jobs*> followed;
    const auto follow = [&](const JobRecord& job) {
        if (job.dependency.empty()) return;
        for (const Dependency& dependency : parse_dependencies(job.dependency)) {
            const Jobs& targets = targets_of(job, dependency);
            if (!followed.insert(&targets).second) continue;
            for (const JobRecord* target : targets) {
                if (!target->placements.empty() && met.insert(target).second)
                    found.push_back(target);
            }
        }
    };
    for (const Waiter& waiter : waiters) follow(*waiter.job);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows on the way.
    for (std::size_t at = 0; at < found.size(); ++at) follow(*found[at]);
    std::ranges::sort(found, {}, [](const JobRecord* job) {
        return std::pair{job->array_id != 0 ? job->array_id : job->job.id, job->job.id};
    });
    return found;
}

Time Prerequisites::moment_of(const JobRecord& target, const Dependency& dependency) const {
    const bool needs_end = dependency.type != DependencyType::after;
    if (!target.pending()) {
        return needs_end ? latest_end(target, snapshot_.taken)
                         : target.job.start + dependency.delay;
    }
    // Only the first and the last task of a record have a time here.
    const bool is_one_task = dependency.job && dependency.job->task && task_count(target) > 1;
    const auto start = starts_.find(&target);
    const Seconds length =
        needs_end ? bounded_or(target.job.time_limit, unlimited_time) : dependency.delay;
    if (is_one_task || start == starts_.end() || !start->second->last.is_known() ||
        length == unlimited_time) {
        return Time::max();
    }
    return start->second->last.likely + length;
}

Time Prerequisites::release_of(const JobRecord& job) {
    const bool needs_all = !has_alternatives(job.dependency);
    Time release = needs_all ? snapshot_.taken : Time::max();
    for (const Dependency& dependency : parse_dependencies(job.dependency)) {
        if (dependency.failed) continue;
        if (dependency.type == DependencyType::after_corresponding) return Time::max();
        const Jobs& targets = targets_of(job, dependency);
        const auto [known, is_new] = met_.try_emplace(&targets, snapshot_.taken);
        for (std::size_t at = 0; is_new && at < targets.size() && known->second != Time::max();
             ++at)
            known->second = std::max(known->second, moment_of(*targets[at], dependency));
        const Time met = known->second;
        // A job with a higher id may not have been recorded yet.
        if (met == Time::max()) met_.erase(known);
        release = needs_all ? std::max(release, met) : std::min(release, met);
    }
    return release;
}

}  // namespace fairway::when
