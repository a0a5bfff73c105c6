// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacle.hpp"

#include <fmt/format.h>

#include <map>

#include "base/duration.hpp"

namespace fairway::why {
namespace {

/// Slurm's reason as a clause, with its word after it.
std::string reason_clause(const Cluster& cluster, const QueueEntry& entry) {
    static const std::map<std::string_view, std::string_view> meanings{
        {"AccountNotAllowed", "its partition does not admit its account"},
        {"BadConstraints", "no nodes can give what it asks for"},
        {"BurstBufferResources", "the burst buffer is full"},
        {"BurstBufferStageIn", "its files are being staged in"},
        {"Cleaning", "its last run is still being cleaned up"},
        {"InvalidAccount", "its account is no longer valid for it"},
        {"InvalidQOS", "its QOS is no longer valid for it"},
        {"JobHoldMaxRequeue", "it was requeued too often"},
        {"Licenses", "the licences that it needs are in use"},
        {"MaxMemPerLimit", "it asks for more memory than its partition allows"},
        {"PartitionConfig", "it asks for more than its partition has or allows"},
        {"PartitionDown", "its partition is down"},
        {"PartitionInactive", "its partition is inactive"},
        {"PartitionNodeLimit", "its partition does not allow or have that many nodes"},
        {"PartitionTimeLimit", "its time limit is above its partition's MaxTime"},
        {"QOSNotAllowed", "its partition does not admit its QOS"},
        {"QOSUsageThreshold", "its fair share is below its QOS's UsageThreshold"},
        {"ReqNodeNotAvail", "nodes that it needs are down, drained or reserved"},
        {"Reservation", "its reservation has not begun, or has no room"},
        {"ReservationDeleted", "its reservation was deleted"},
    };
    const std::string& reason = entry.job->reason;
    const Index partition = entry.placement->partition;
    if (reason == "PartitionTimeLimit" && partition != no_index &&
        entry.job->job.time_limit > cluster.partitions[partition].max_time) {
        return fmt::format("it asks for {}, and partition {} allows {} ({})",
                           in_words(entry.job->job.time_limit), cluster.partitions[partition].name,
                           in_words(cluster.partitions[partition].max_time), reason);
    }
    const auto found = meanings.find(reason);
    if (found == meanings.end()) return "Slurm gives the reason " + reason;
    return fmt::format("{} ({})", found->second, reason);
}

void explain_hold(const Cluster& cluster, const QueueEntry& entry, JobAnswer& answer) {
    const JobRecord& job = *entry.job;
    const std::string label = job_label(job);
    if (job.hold == Hold::user) {
        answer.verdict = fmt::format("Job {} is held by its owner.", label);
        answer.details.push_back(
            fmt::format("'scontrol release {}' puts it back in the queue.", job.job.id));
    } else if (job.reason == "JobHeldAdmin" || job.reason.empty()) {
        answer.verdict =
            fmt::format("Job {} is held, and only an administrator can release it.", label);
    } else {
        answer.verdict = fmt::format("Job {} is held: {}.", label, reason_clause(cluster, entry));
    }
}

void explain_dependency(const JobRecord& job, JobAnswer& answer) {
    if (job.reason == "DependencyNeverSatisfied") {
        answer.verdict = fmt::format("Job {} will never start: its dependency {} cannot be met.",
                                     job_label(job), job.dependency);
        answer.details.push_back(fmt::format(
            "Cancel it, or free it with 'scontrol update JobId={} Dependency='.", job.job.id));
        return;
    }
    answer.verdict =
        fmt::format("Job {} waits for a dependency: {}.", job_label(job), job.dependency);
    answer.details.emplace_back("Its priority plays no part until that is met.");
}

void explain_limit(const Snapshot& snapshot, const QueueEntry& entry, JobAnswer& answer) {
    const Cluster& cluster = snapshot.cluster;
    answer.verdict = fmt::format(
        "Job {} is held back by a limit: {}.", job_label(*entry.job),
        answer.limit ? fmt::format("{} ({})", describe(cluster, *answer.limit), entry.job->reason)
                     : reason_clause(cluster, entry));
    if (answer.limit && answer.limit->permanent) {
        const bool is_least = answer.limit->kind->measure == LimitMeasure::least_tres;
        answer.details.push_back(fmt::format("The job {} that limit, so waiting will not help.",
                                             is_least ? "is under" : "alone is over"));
    } else if (!answer.limit && !snapshot.whole_tree && entry.job->reason.starts_with("Assoc")) {
        answer.details.emplace_back("The limit may be that of an account that you cannot see.");
    }
    answer.details.emplace_back("A higher priority would not start it; later jobs pass it.");
}

/// For a limit that Slurm's reason does not name.
void note_limit(const Snapshot& snapshot, LimitFinder& find_limit, QueueEntry entry,
                JobAnswer& answer) {
    for (const Placement& other : entry.job->placements) {
        entry.placement = &other;
        if (!find_limit(entry)) return answer.limit.reset();
    }
    const bool is_least = answer.limit->kind->measure == LimitMeasure::least_tres;
    answer.details.push_back(fmt::format(
        "{} would also hold it back now: {}.",
        is_least ? "Unless Slurm gives it more than it asks for, such as whole nodes, a limit"
                 : "A limit",
        describe(snapshot.cluster, *answer.limit)));
}

}  // namespace

void explain_obstacle(const Snapshot& snapshot, const QueueEntry& entry, JobAnswer& answer) {
    const JobRecord& job = *entry.job;
    const std::string label = job_label(job);
    LimitFinder find_limit{snapshot};
    answer.limit = find_limit(entry);
    if (answer.limit && entry.wait != WaitKind::limit)
        note_limit(snapshot, find_limit, entry, answer);
    switch (entry.wait) {
        case WaitKind::held: return explain_hold(snapshot.cluster, entry, answer);
        case WaitKind::dependency: return explain_dependency(job, answer);
        case WaitKind::limit: return explain_limit(snapshot, entry, answer);
        case WaitKind::begin_time:
            answer.verdict = fmt::format("Job {} waits for its begin time, in {}.", label,
                                         in_words(job.job.eligible - snapshot.taken));
            return;
        case WaitKind::array_throttle:
            answer.verdict = fmt::format(
                "Job {} is held back by its array's own limit on tasks that run at once.", label);
            answer.details.push_back(fmt::format(
                "'scontrol update JobId={} ArrayTaskThrottle=N' changes it.", job.array_id));
            return;
        case WaitKind::request:
            answer.verdict = fmt::format("Job {} cannot start as it is: {}.", label,
                                         reason_clause(snapshot.cluster, entry));
            return;
        case WaitKind::turn: return;
        case WaitKind::circumstance:
            answer.verdict = fmt::format("Job {} cannot start now: {}.", label,
                                         reason_clause(snapshot.cluster, entry));
            return;
    }
}

}  // namespace fairway::why
