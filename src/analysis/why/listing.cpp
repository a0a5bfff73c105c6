// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/listing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/why/known_names.hpp"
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

}  // namespace

std::vector<QueueRow> list_queue(const Inquiry& inquiry, const QueueFilter& filter) {
    require_known_names(inquiry.snapshot, filter);
    const QueueOrder& queue = inquiry.queue;
    std::uint32_t lowest_tier = std::numeric_limits<std::uint32_t>::max();
    for (const QueueEntry& entry : queue.entries()) lowest_tier = std::min(lowest_tier, entry.tier);

    std::vector<QueueRow> rows;
    LimitFinder find_limit{inquiry.snapshot};
    for (const QueueEntry& entry : queue.entries()) {
        if (!passes_filter(inquiry.cluster, entry, filter)) continue;
        QueueRow& row = rows.emplace_back(QueueRow{
            &entry, {}, break_down(inquiry, entry, Causes::left_out).terms, find_limit(entry)});
        std::stable_sort(row.terms.begin(), row.terms.end(), [](const Term& a, const Term& b) {
            return std::abs(a.points) > std::abs(b.points);
        });
        if (entry.job->expedited) row.advantages.emplace_back("expedited");
        if (queue.may_preempt(entry)) row.advantages.emplace_back("preempts");
        if (entry.reserved) row.advantages.emplace_back("reservation");
        if (entry.tier > lowest_tier)
            row.advantages.push_back("tier " + std::to_string(entry.tier));
    }
    return rows;
}

std::vector<std::string> queue_notes(const Inquiry& inquiry) {
    if (!inquiry.queue.contradictory()) return {};
    return {
        "Preemption and priority contradict each other among these jobs, so Slurm's own "
        "order of them can differ."};
}

}  // namespace fairway::why
