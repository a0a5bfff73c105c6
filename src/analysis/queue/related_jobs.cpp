// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/queue/related_jobs.hpp"

#include <algorithm>

namespace fairway {

RelatedJobs::RelatedJobs(const Snapshot& snapshot) : snapshot_(snapshot) {
    for (const JobRecord& job : snapshot.jobs) {
        if (job.het_id != 0 && !job.placements.empty()) parts_[job.het_id].push_back(&job);
        if (job.array_id == 0) continue;
        JobArray& array = arrays_[job.array_id];
        (job.pending() ? array.pending : array.running).push_back(&job);
        if (const auto task = single_task(job)) array.tasks[*task] = &job;
        array.throttle = std::max(array.throttle, job.array_throttle);
    }
    for (auto& [leader, parts] : parts_) std::ranges::sort(parts, {}, &JobRecord::het_offset);
}

const JobArray* RelatedJobs::array(std::uint32_t id) const {
    const auto found = arrays_.find(id);
    return found == arrays_.end() ? nullptr : &found->second;
}

RelatedJobs::Jobs RelatedJobs::parts_of(const JobRecord& job) const {
    const auto found = parts_.find(job.het_id);
    return found == parts_.end() ? Jobs{} : Jobs{found->second};
}

const JobRecord* RelatedJobs::find(const JobName& name) {
    if (const JobArray* const whole = array(name.id); whole != nullptr && name.task) {
        const auto task = whole->tasks.find(*name.task);
        if (task != whole->tasks.end()) return task->second;
    }
    if (by_id_.empty()) {
        for (const JobRecord& job : snapshot_.jobs) by_id_.emplace(job.job.id, &job);
    }
    const auto found = by_id_.find(name.id);
    return found != by_id_.end() && name.matches(*found->second) ? found->second : nullptr;
}

RelatedJobs::Jobs RelatedJobs::namesakes_of(const JobRecord& job) {
    if (by_name_.empty()) {
        for (const JobRecord& each : snapshot_.jobs) {
            by_name_[{each.user, each.name}].push_back(&each);
        }
        for (auto& [name, jobs] : by_name_) {
            std::ranges::sort(jobs, {}, [](const JobRecord* each) {
                return std::pair{each->pending(), each->job.id};
            });
        }
    }
    const auto found = by_name_.find({job.user, job.name});
    return found == by_name_.end() ? Jobs{} : Jobs{found->second};
}

}  // namespace fairway
