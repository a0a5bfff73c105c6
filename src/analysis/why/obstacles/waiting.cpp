// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacles/waiting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/duration.hpp"
#include "base/wording.hpp"

namespace fairway::why {
namespace {

Obstacle hold_obstacle(const JobRecord& job) {
    Obstacle hold{.kind = ObstacleKind::held};
    if (job.hold == Hold::user || job.reason == "ReservationDeleted") {
        hold.changes.push_back({.release = true});
        hold.text = job.hold != Hold::user ? "it is held, as its reservation was deleted"
                    : job.requeued_held    ? "it was requeued into a hold"
                                           : "it is held by its owner";
    } else if (is_held_until_changed(job)) {
        hold.text = "it is held until it is changed: " + reason_clause(job);
        return hold;
    } else {
        hold.text = "it is held, and only an administrator can release it";
        if (job.reason != "JobHeldAdmin" && kind_of_reason(job.reason) != WaitKind::turn) {
            hold.text += ": " + reason_clause(job);
            return hold;
        }
    }
    if (!job.reason_text.empty()) hold.text += fmt::format(" (\"{}\")", job.reason_text);
    return hold;
}

Obstacle begin_obstacle(const JobRecord& job, Time now) {
    Obstacle begin{.kind = ObstacleKind::begin_time};
    const Seconds left = job.job.eligible - now;
    if (left > Seconds{0}) begin.figures = {{"begins", to_epoch(job.job.eligible)}};
    if (job.restarts == 0 && !job.completing) {
        begin.text = "it waits for its begin time, in " + in_words(left);
        begin.changes.push_back({.begin_now = true});
        return begin;
    }
    // No earlier start is offered: nodes refuse the job until its last run's credential expires.
    if (job.last_run == RunEnd::preempted) begin.kind = ObstacleKind::preempted;
    begin.text = (job.restarts == 0 ? "it was requeued" : requeue_clause(job)) +
                 (left > Seconds{0} ? ", and may start again in " + in_words(left)
                                    : ", and its last run is still being cleaned up");
    return begin;
}

Obstacle throttle_obstacle(const JobArray& array) {
    const auto running = static_cast<std::uint32_t>(array.running.size());
    return {
        .kind = ObstacleKind::array_throttle,
        .text = fmt::format("{} of {} running", grouped(running), counted(array.throttle, "task")),
        .jobs = array.running,
        .figures = {{"running", running}, {"throttle", array.throttle}},
        .changes = {{.array_throttle = running + 1}}};
}

}  // namespace

void add_waiting_obstacles(const JobRecord& job, Time now, const RelatedJobs& related,
                           std::vector<Obstacle>& found) {
    if (job.hold != Hold::none || job.priority == 0) found.push_back(hold_obstacle(job));
    if (job.job.eligible > now || job.completing) found.push_back(begin_obstacle(job, now));
    const JobArray* const array = job.array_id != 0 ? related.array(job.array_id) : nullptr;
    if (array == nullptr || array->throttle == 0) return;
    if (array->running.size() >= std::max(array->throttle, job.array_throttle)) {
        found.push_back(throttle_obstacle(*array));
    }
}

std::string requeue_clause(const JobRecord& job) {
    if (job.restarts == 0) return {};
    switch (job.last_run) {
        case RunEnd::preempted: return "it was preempted and requeued";
        case RunEnd::node_failure: return "it was requeued after a node failed";
        case RunEnd::requeued: return "it was requeued";
        case RunEnd::unknown: break;
    }
    return "it was requeued (whether it was preempted cannot be seen)";
}

std::string reason_clause(const JobRecord& job) {
    static const std::map<std::string_view, std::string_view> meanings{
        {"BadConstraints", "it found no nodes that can give what the job asks for"},
        {"BurstBufferResources", "the burst buffer is full"},
        {"BurstBufferStageIn", "the job's files are being staged in"},
        {"Cleaning", "the job's last run is still being cleaned up"},
        {"InvalidAccount", "the job's account is no longer valid for it"},
        {"InvalidQOS", "the job's QOS is no longer valid for it"},
        {"JobHoldMaxRequeue", "the job was requeued too often"},
        {"PartitionConfig", "the job asks for more than its partition has or allows"},
        {"QOSUsageThreshold", "the job's fair share is below its QOS's UsageThreshold"},
    };
    if (job.reason.empty()) return "Slurm gives no reason";
    std::string clause = "Slurm gives the reason " + job.reason;
    std::string_view text = job.reason_text;
    if (text.starts_with(job.reason + ", ")) text.remove_prefix(job.reason.size() + 2);
    if (!text.empty()) return fmt::format("{} (\"{}\")", clause, text);
    const auto found = meanings.find(job.reason);
    if (found == meanings.end()) return clause;
    return fmt::format("{}, by which it means that {}", clause, found->second);
}

Obstacle last_resort(const Snapshot& snapshot, const JobRecord& job) {
    if (kind_of_reason(job.reason) != WaitKind::turn) {
        return {.kind = ObstacleKind::unknown, .text = reason_clause(job)};
    }
    if (!snapshot.nodes) {
        return {.kind = ObstacleKind::unknown,
                .text = fmt::format("it is next in line{}, the nodes cannot be seen, and {}",
                                    snapshot.whole_queue ? "" : " among the jobs that you may see",
                                    reason_clause(job))};
    }
    if (!snapshot.whole_queue) {
        return {.kind = ObstacleKind::unknown,
                .text = "it fits now, PrivateData hides the jobs that may be ahead of it, and " +
                        reason_clause(job)};
    }
    return {.kind = ObstacleKind::none,
            .text = "it is next in line: nothing that was checked holds it",
            .details = {reason_clause(job) + ", which its next scheduling pass should replace."}};
}

bool is_held_until_changed(const JobRecord& job) {
    return job.reason == "BadConstraints";
}

}  // namespace fairway::why
