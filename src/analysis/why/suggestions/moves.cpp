// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/suggestions/moves.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/closest_name.hpp"
#include "base/wording.hpp"
#include "core/billing.hpp"
#include "rules/queue_order.hpp"

namespace fairway::why {

bool may_use_qos(const Cluster& cluster, Index association, Index qos) {
    const auto access = cluster.access.find(association);
    return access != cluster.access.end() && access->second.qos && qos != no_index &&
           is_among(cluster.qos[qos].name, *access->second.qos);
}

bool takes_owner(const Cluster& cluster, const Partition& partition, const JobRecord& job) {
    if (!partition.rules || !partition.rules->accepts_jobs) return false;
    // Of the user's Unix groups, only the job's own is known.
    const auto group = cluster.groups.find(job.job.group_id);
    return partition.rules->allow_groups.empty() ||
           (group != cluster.groups.end() &&
            is_among(group->second, partition.rules->allow_groups));
}

std::string drawbacks_of(const Snapshot& snapshot, const JobRecord& job, const Placement& before,
                         const Placement& after) {
    const auto victims = preemption_victims(snapshot);
    const auto is_victim = [&](const Placement& place) {
        const bool by_qos = snapshot.queue_rules.preemption == Preemption::qos;
        return std::ranges::any_of(victims, [&](const auto& each) {
            return std::ranges::binary_search(each.second, by_qos ? place.qos : place.partition);
        });
    };
    const auto rate = [&](const Placement& place) {
        return billing_rate(snapshot.cluster, place.partition, place.qos, job.tres);
    };
    std::string text;
    if (is_victim(after) && !is_victim(before)) text = " Other jobs may then preempt it.";
    if (rate(after) > 1.1 * rate(before)) {
        text += fmt::format(" It is then billed {} a second, and not {}.", in_figures(rate(after)),
                            in_figures(rate(before)));
    }
    return text;
}

}  // namespace fairway::why
