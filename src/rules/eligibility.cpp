// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/eligibility.hpp"

#include <initializer_list>
#include <unordered_map>

namespace fairway {

WaitKind kind_of_reason(std::string_view word) {
    const auto is = [&](std::initializer_list<std::string_view> words) {
        return std::find(words.begin(), words.end(), word) != words.end();
    };
    // A dependency, a hold or a begin time that has passed leaves its reason until the next pass.
    if (is({"Priority", "Resources", "None", "", "SchedDefer", "Dependency", "BeginTime",
            "JobHeldUser", "JobHeldAdmin"})) {
        return WaitKind::turn;
    }
    if (is({"DependencyNeverSatisfied"})) return WaitKind::dependency;
    if (is({"JobArrayTaskLimit"})) return WaitKind::array_throttle;
    if (is({"PartitionNodeLimit", "PartitionTimeLimit", "PartitionConfig", "BadConstraints",
            "InvalidAccount", "InvalidQOS", "QOSNotAllowed", "AccountNotAllowed", "MaxMemPerLimit",
            "ReservationDeleted", "ReservationInvalid"})) {
        return WaitKind::request;
    }
    const bool is_limit = word.starts_with("Assoc") || word.starts_with("QOS") ||
                          word.ends_with("PerAccount") || word.ends_with("PerUser") ||
                          is({"AccountingPolicy"});
    return is_limit ? WaitKind::limit : WaitKind::circumstance;
}

WaitKind wait_kind(const JobRecord& job, Time now) {
    return wait_kind(WaitFacts{.held = job.hold != Hold::none || job.priority == 0,
                               .dependent = !job.dependency.empty(),
                               .begin = job.job.eligible,
                               .reason = kind_of_reason(job.reason)},
                     now);
}

void derive_job_states(Snapshot& snapshot) {
    std::unordered_map<std::uint32_t, std::uint32_t> running_tasks;
    for (const JobRecord& record : snapshot.jobs) {
        if (record.array_id != 0 && !record.pending()) ++running_tasks[record.array_id];
    }
    for (JobRecord& record : snapshot.jobs) {
        if (!record.pending()) continue;
        set_eligibility(record.job, wait_kind(record, snapshot.taken), record.array_throttle,
                        running_tasks[record.array_id]);
    }
}

std::vector<Job> jobs_to_rank(const Snapshot& snapshot) {
    std::vector<Job> jobs;
    jobs.reserve(snapshot.jobs.size());
    for (const JobRecord& record : snapshot.jobs) {
        jobs.push_back(record.view());
        if (record.pending() && record.fixed_priority) jobs.back().state = JobState::blocked;
    }
    return jobs;
}

}  // namespace fairway
