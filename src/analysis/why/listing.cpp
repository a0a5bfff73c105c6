// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/listing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <unordered_map>

#include "analysis/why/known_names.hpp"
#include "analysis/why/obstacles/waiting.hpp"
#include "base/closest_name.hpp"
#include "base/text.hpp"

namespace fairway::why {
namespace {

void require_known_names(const Snapshot& snapshot, const QueueFilter& filter) {
    for (const std::string& user : filter.users) {
        if (!parse_number<std::uint32_t>(user)) require_known(snapshot, NameKind::user, user);
    }
    for (const auto& name : filter.accounts) require_known(snapshot, NameKind::account, name);
    for (const auto& name : filter.partitions) require_known(snapshot, NameKind::partition, name);
    for (const auto& name : filter.qos) require_known(snapshot, NameKind::qos, name);
}

bool passes_filter(const Cluster& cluster, const QueueEntry& entry, const QueueFilter& filter) {
    const JobRecord& job = *entry.job;
    const auto admits = [](const std::vector<std::string>& wanted, std::string_view name) {
        return wanted.empty() || is_among(name, wanted);
    };
    const auto admits_any = [](const auto& wanted, auto matches) {
        return wanted.empty() || std::any_of(wanted.begin(), wanted.end(), matches);
    };
    const auto is_reserved = [&](const std::string& name) {
        const auto asked = split(job.reservation, ',');
        return std::find(asked.begin(), asked.end(), name) != asked.end();
    };
    const bool by_user = (filter.me.empty() ? filter.users.empty() : job.user == filter.me) ||
                         is_among(job.user, filter.users) ||
                         is_among(std::to_string(job.job.user_id), filter.users);
    return by_user && admits(filter.accounts, job.account) && admits(filter.names, job.name) &&
           admits(filter.partitions, partition_name(cluster, entry.placement->partition)) &&
           admits(filter.qos, qos_name(cluster, entry.placement->qos)) &&
           admits_any(filter.reservations, is_reserved) &&
           admits_any(filter.jobs, [&](const JobName& name) { return name.matches(job); });
}

std::vector<std::string> advantages_of(const QueueOrder& queue, const QueueEntry& entry,
                                       std::uint32_t lowest_tier) {
    std::vector<std::string> advantages;
    if (entry.job->expedited) advantages.emplace_back("expedited");
    if (queue.may_preempt(entry)) advantages.emplace_back("preempts");
    if (entry.reserved) advantages.emplace_back("reservation");
    if (entry.tier > lowest_tier) advantages.push_back("tier " + std::to_string(entry.tier));
    return advantages;
}

}  // namespace

Cause cause_of(const Inquiry& inquiry, Rivals& rivals, const QueueEntry& entry) {
    Cause cause = inquiry.finder.cause(*entry.job, *entry.placement);
    if (cause.stuck || cause.kind == ObstacleKind::resources) return cause;
    if (rivals.position_of(entry) > 1) {
        cause.kind = ObstacleKind::priority;
    } else if (last_resort(inquiry.snapshot, *entry.job).kind == ObstacleKind::unknown) {
        cause.kind = ObstacleKind::unknown;
    }
    cause.heading = heading_of(inquiry.cluster, Obstacle{.kind = cause.kind});
    return cause;
}

QueueListing list_queue(const Inquiry& inquiry, const QueueFilter& filter) {
    require_known_names(inquiry.snapshot, filter);
    const QueueOrder& queue = inquiry.queue;
    std::uint32_t lowest_tier = std::numeric_limits<std::uint32_t>::max();
    for (const QueueEntry& entry : queue.entries()) lowest_tier = std::min(lowest_tier, entry.tier);

    QueueListing listing;
    Rivals rivals{inquiry};
    for (const QueueEntry& entry : queue.entries()) {
        const bool can_start =
            entry.position > 0 && !inquiry.finder.is_known_stuck(*entry.job, *entry.placement);
        if (can_start) ++listing.length;
        if (!passes_filter(inquiry.cluster, entry, filter)) continue;
        QueueRow row{.entry = &entry,
                     .position = can_start ? listing.length : 0,
                     .position_among_rivals = rivals.position_of(entry),
                     .cause = cause_of(inquiry, rivals, entry),
                     .advantages = advantages_of(queue, entry, lowest_tier),
                     .terms = break_down(inquiry, entry, Causes::left_out).terms};
        std::stable_sort(row.terms.begin(), row.terms.end(), [](const Term& a, const Term& b) {
            return std::abs(a.points) > std::abs(b.points);
        });
        if (!can_start) {
            const std::vector<Breach> limits =
                inquiry.finder.breaches(*entry.job, *entry.placement);
            if (!limits.empty()) row.limit = limits.front();
        }
        listing.rows.push_back(std::move(row));
    }
    std::stable_partition(listing.rows.begin(), listing.rows.end(),
                          [](const QueueRow& row) { return row.position > 0; });
    return listing;
}

std::vector<PendingGroup> pending_by_cause(const Inquiry& inquiry, std::string_view user) {
    const ObstacleFinder& finder = inquiry.finder;
    Rivals rivals{inquiry};
    std::unordered_map<const JobRecord*, const Placement*> best;
    std::map<std::tuple<bool, ObstacleKind, std::string>, PendingGroup> by_cause;
    for (const QueueEntry& entry : inquiry.queue.entries()) {
        const JobRecord& job = *entry.job;
        if (job.user != user || job.het_offset != 0) continue;
        const auto [placement, is_new] = best.try_emplace(&job);
        if (is_new) placement->second = &finder.best_placement(job, *entry.placement);
        if (placement->second != entry.placement) continue;
        const Cause cause = cause_of(inquiry, rivals, entry);
        PendingGroup& group = by_cause[{cause.never, cause.kind, cause.heading}];
        group.cause = cause;
        group.jobs.push_back(finder.parts_of(job).front());
        group.count += task_count(job);
    }
    std::vector<PendingGroup> groups;
    groups.reserve(by_cause.size());
    for (auto& [cause, group] : by_cause) groups.push_back(std::move(group));
    std::stable_sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) {
        return std::pair{a.cause.never, a.count} > std::pair{b.cause.never, b.count};
    });
    return groups;
}

std::vector<std::string> queue_notes(const Inquiry& inquiry) {
    if (!inquiry.queue.contradictory()) return {};
    return {
        "Preemption and priority contradict each other among these jobs, so Slurm's own "
        "order of them can differ."};
}

}  // namespace fairway::why
