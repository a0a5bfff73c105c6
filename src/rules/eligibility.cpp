// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/eligibility.hpp"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <unordered_map>

#include "core/billing.hpp"
#include "core/pools.hpp"

namespace fairway {
namespace {

/// Repeats the last of `jobs`, which is `record`, for each other pool in which it waits.
void add_further_pools(const Cluster& cluster, const JobRecord& record, std::vector<Job>& jobs) {
    const std::size_t first = jobs.size() - 1;
    for (const Placement& place : record.placements) {
        if (has_pool(cluster, std::span{jobs}.subspan(first), place.partition)) continue;
        Job job = jobs[first];
        job.partition = place.partition;
        job.billing = billing_rate(cluster, job.partition, job.qos, job.tres);
        jobs.push_back(job);
    }
}

}  // namespace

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
    const Cluster& cluster = snapshot.cluster;
    std::vector<Job> jobs;
    jobs.reserve(snapshot.jobs.size());
    for (const JobRecord& record : snapshot.jobs) {
        jobs.push_back(record.view());
        if (record.pending() && record.fixed_priority) jobs.back().state = JobState::blocked;
        if (!cluster.pools.empty()) add_further_pools(cluster, record, jobs);
    }
    return jobs;
}

}  // namespace fairway
