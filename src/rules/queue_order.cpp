// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/queue_order.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "model/resources/hostlist.hpp"
#include "rules/nodes/reservations.hpp"

namespace fairway {
namespace {

/// Slurm also queues a job that asked for no reservation in each magnetic one that it may use.
bool is_drawn_in(const Snapshot& snapshot, const JobRecord& job, const Reservation& reservation) {
    return job.het_id == 0 && may_use(snapshot, job, reservation).value_or(false);
}

struct MagneticReservation {
    const Reservation& reservation;
    /// By partition, how many of its nodes are there; empty if it has none, or they are unknown.
    std::vector<std::uint32_t> nodes;

    MagneticReservation(const Snapshot& snapshot, const Reservation& each) : reservation(each) {
        if (!snapshot.nodes || each.nodes.empty() || each.any_nodes || each.flexible) return;
        std::vector<std::string> names = expand_hostlist(each.nodes, 1'000'000);
        std::sort(names.begin(), names.end());
        nodes.resize(snapshot.cluster.partitions.size());
        for (const Node& node : *snapshot.nodes) {
            if (!std::binary_search(names.begin(), names.end(), node.name)) continue;
            for (const Index partition : node.partitions) ++nodes[partition];
        }
    }

    /// A job that it cannot hold is tried there in vain, and then at its ordinary place.
    [[nodiscard]] bool holds(const Job& job, Index partition) const {
        return partition >= nodes.size() || nodes[partition] >= std::max(job.nodes, 1U);
    }
};

/// The arrays that have a throttle, and fewer tasks running than it allows.
std::set<std::uint32_t> arrays_with_room(const Snapshot& snapshot) {
    std::map<std::uint32_t, std::uint32_t> running;
    for (const JobRecord& job : snapshot.jobs) {
        if (job.array_id != 0 && !job.pending()) ++running[job.array_id];
    }
    std::set<std::uint32_t> arrays;
    for (const JobRecord& job : snapshot.jobs) {
        if (job.array_throttle > 0 && running[job.array_id] < job.array_throttle)
            arrays.insert(job.array_id);
    }
    return arrays;
}

std::vector<QueueEntry> entries_of(const Snapshot& snapshot) {
    std::vector<MagneticReservation> magnetic;
    if (snapshot.reservations) {
        for (const Reservation& each : *snapshot.reservations) {
            if (each.magnetic && each.start <= snapshot.taken)
                magnetic.emplace_back(snapshot, each);
        }
    }
    const std::set<std::uint32_t> with_room = arrays_with_room(snapshot);
    std::vector<QueueEntry> entries;
    for (const JobRecord& job : snapshot.jobs) {
        if (job.placements.empty()) continue;
        QueueEntry entry{.job = &job, .wait = wait_kind(job, snapshot.taken)};
        // The throttle's reason outlasts a task's end, until the array is next tried for nodes.
        if (entry.wait == WaitKind::array_throttle && with_room.contains(job.array_id))
            entry.wait = WaitKind::turn;
        entry.expedited = job.expedited;
        entry.submit = job.job.submit;
        entry.number = queue_number(job);
        // Slurm reads the priority of each QOS only for a job with several partitions.
        const bool one_partition = job.placements.size() > 1 && job.placements.front().partition ==
                                                                    job.placements.back().partition;
        for (const Placement& place : job.placements) {
            entry.placement = &place;
            entry.reserved = !job.reservation.empty() ||
                             std::any_of(magnetic.begin(), magnetic.end(), [&](const auto& each) {
                                 return each.holds(job.job, place.partition) &&
                                        is_drawn_in(snapshot, job, each.reservation);
                             });
            entry.tier =
                place.partition == no_index ? 0 : snapshot.cluster.partitions[place.partition].tier;
            entry.priority = one_partition ? job.priority : place.priority;
            entries.push_back(entry);
        }
    }
    return entries;
}

std::uint32_t combined(const std::vector<std::uint32_t>& values, HetPriority rule) {
    if (rule == HetPriority::lowest) return *std::min_element(values.begin(), values.end());
    if (rule == HetPriority::highest) return *std::max_element(values.begin(), values.end());
    return static_cast<std::uint32_t>(
        std::accumulate(values.begin(), values.end(), std::uint64_t{0}) / values.size());
}

void sort_het_jobs_as_one(std::vector<QueueEntry>& entries, HetPriority rule) {
    std::map<std::uint32_t, std::vector<QueueEntry*>> components;
    for (QueueEntry& entry : entries) {
        if (entry.job->het_id != 0) components[entry.job->het_id].push_back(&entry);
    }
    for (const auto& [leader, parts] : components) {
        bool reserved = false;
        std::vector<std::uint32_t> tiers;
        std::vector<std::uint32_t> priorities;
        for (const QueueEntry* part : parts) {
            reserved = reserved || part->reserved;
            tiers.push_back(part->tier);
            priorities.push_back(part->priority);
        }
        const std::uint32_t tier = combined(tiers, rule);
        const std::uint32_t priority = combined(priorities, rule);
        for (QueueEntry* part : parts) {
            part->reserved = reserved;
            part->tier = tier;
            part->priority = priority;
        }
    }
}

/// The entries of one QOS or partition that are still to be placed, as positions in the plain
/// order.
struct PreemptionClass {
    /// The next one is last.
    std::vector<std::size_t> left;
    /// For each of `left`, the one of highest priority among it and those before it.
    std::vector<std::size_t> strongest;
    std::vector<const PreemptionClass*> preemptors;
};

}  // namespace

std::optional<std::uint32_t> single_task(const JobRecord& job) {
    return parse_number<std::uint32_t>(job.array_tasks);
}

std::uint64_t queue_number(const JobRecord& job) {
    // What remains of an array has the array's id, and follows the tasks that were split off.
    return std::uint64_t{job.array_id != 0 ? job.array_id : job.job.id} << 32U |
           single_task(job).value_or(no_index);
}

std::map<Index, std::vector<Index>> preemption_victims(const Snapshot& snapshot) {
    const Cluster& cluster = snapshot.cluster;
    const QueueRules& rules = snapshot.queue_rules;
    std::map<Index, std::vector<Index>> victims;
    if (rules.preemption == Preemption::qos) {
        std::map<std::string_view, Index> by_name;
        for (Index at = 0; at < cluster.qos.size(); ++at) by_name[cluster.qos[at].name] = at;
        for (Index at = 0; at < cluster.qos.size(); ++at) {
            for (const std::string& name : cluster.qos[at].preempts) {
                const auto found = by_name.find(name);
                if (found != by_name.end() && found->second != at) {
                    victims[at].push_back(found->second);
                }
            }
        }
    } else if (rules.preemption == Preemption::partition_tier) {
        for (Index at = 0; at < rules.shared_nodes.size(); ++at) {
            for (const Index other : rules.shared_nodes[at]) {
                if (cluster.partitions[at].tier > cluster.partitions[other].tier) {
                    victims[at].push_back(other);
                }
            }
        }
    }
    for (auto& [preemptor, list] : victims) std::sort(list.begin(), list.end());
    return victims;
}

QueueOrder::QueueOrder(const Snapshot& snapshot)
    : snapshot_(&snapshot),
      entries_(entries_of(snapshot)),
      victims_(preemption_victims(snapshot)),
      by_priority_(lower_case(snapshot.setting("PreemptMode")).find("priority") !=
                   std::string::npos) {
    if (snapshot.queue_rules.het_priority != HetPriority::own) {
        sort_het_jobs_as_one(entries_, snapshot.queue_rules.het_priority);
    }
    const auto aside = std::stable_partition(entries_.begin(), entries_.end(), [](const auto& e) {
        return scheduler_considers(e.wait);
    });
    std::stable_sort(entries_.begin(), aside, [](const auto& a, const auto& b) {
        return plain_precedence(a, b).first_leads;
    });
    std::stable_sort(aside, entries_.end(),
                     [](const auto& a, const auto& b) { return a.job->job.id < b.job->job.id; });
    if (snapshot.queue_rules.preemption != Preemption::none) {
        const auto ordinary = std::find_if(entries_.begin(), aside,
                                           [](const auto& entry) { return !entry.expedited; });
        merge_by_preemption({ordinary, aside});
    }
    for (auto entry = entries_.begin(); entry != aside; ++entry) entry->position = ++length_;
}

// Preemption is no strict order, so it cannot go into a sort. Instead the next entry is always the
// best one that nothing left preempts, which is Slurm's order whenever Slurm has a definite one.
void QueueOrder::merge_by_preemption(std::span<QueueEntry> sorted) {
    std::map<Index, PreemptionClass> classes;
    for (std::size_t at = sorted.size(); at-- > 0;) {
        classes[preemption_class(sorted[at])].left.push_back(at);
    }
    const auto weaker = [&](std::size_t a, std::size_t b) {
        return sorted[a].job->priority < sorted[b].job->priority;
    };
    std::map<std::size_t, PreemptionClass*> heads;
    for (auto& [id, group] : classes) {
        if (preempts_within(id)) std::stable_sort(group.left.begin(), group.left.end(), weaker);
        std::partial_sum(group.left.begin(), group.left.end(), std::back_inserter(group.strongest),
                         [&](std::size_t a, std::size_t b) { return std::max(a, b, weaker); });
        heads[group.left.back()] = &group;
        if (!victims_.contains(id)) continue;
        for (const Index victim : victims_.at(id)) {
            if (classes.contains(victim)) classes.at(victim).preemptors.push_back(&group);
        }
    }
    const auto is_free = [&](const auto& head) {
        auto& preemptors = head.second->preemptors;
        while (!preemptors.empty() && preemptors.back()->left.empty()) preemptors.pop_back();
        return std::none_of(preemptors.rbegin(), preemptors.rend(), [&](const auto* other) {
            return !other->left.empty() &&
                   preempts(sorted[other->strongest[other->left.size() - 1]], sorted[head.first]);
        });
    };

    std::vector<QueueEntry> merged;
    while (!heads.empty()) {
        auto next = std::find_if(heads.begin(), heads.end(), is_free);
        // Only a loop of preemptions, which slurmdbd refuses, leaves none free.
        if (next == heads.end()) next = heads.begin();
        merged.push_back(sorted[next->first]);
        contradictory_ =
            contradictory_ || std::any_of(heads.begin(), next, [&](const auto& passed) {
                return !preempts(merged.back(), sorted[passed.first]);
            });
        PreemptionClass* const group = heads.extract(next).mapped();
        group->left.pop_back();
        if (!group->left.empty()) heads[group->left.back()] = group;
    }
    std::copy(merged.begin(), merged.end(), sorted.begin());
}

Index QueueOrder::preemption_class(const QueueEntry& entry) const {
    return snapshot_->queue_rules.preemption == Preemption::qos ? entry.placement->qos
                                                                : entry.placement->partition;
}

bool QueueOrder::preempts(const QueueEntry& first, const QueueEntry& second) const {
    const auto found = victims_.find(preemption_class(first));
    if (found == victims_.end() ||
        !std::binary_search(found->second.begin(), found->second.end(), preemption_class(second))) {
        return false;
    }
    // Under PreemptMode=PRIORITY, a QOS needs a higher priority too, and a partition an equal one.
    const Cluster& cluster = snapshot_->cluster;
    if (snapshot_->queue_rules.preemption == Preemption::qos) {
        return first.job->priority > second.job->priority ||
               !(by_priority_ || cluster.qos[found->first].preempts_by_priority);
    }
    return first.placement->priority >= second.placement->priority ||
           !(by_priority_ || cluster.partitions[found->first].preempts_by_priority);
}

bool QueueOrder::preempts_within(Index preemption_class) const {
    const QueueRules& rules = snapshot_->queue_rules;
    return rules.preemption == Preemption::qos &&
           std::count(rules.preempt_within.begin(), rules.preempt_within.end(), preemption_class) >
               0;
}

const QueueEntry* QueueOrder::first_of(const JobRecord& job) const {
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const QueueEntry& entry) { return entry.job == &job; });
    return found == entries_.end() ? nullptr : &*found;
}

Precedence QueueOrder::precedence(const QueueEntry& first, const QueueEntry& second) const {
    const Precedence plain = plain_precedence(first, second);
    if (plain.decider == Decider::expedited) return plain;
    if (preempts(first, second)) return {Decider::preemption, true};
    if (preempts(second, first)) return {Decider::preemption, false};
    const Index own = preemption_class(first);
    if (own == preemption_class(second) && first.priority != second.priority &&
        preempts_within(own)) {
        return {Decider::priority, first.priority > second.priority};
    }
    return plain;
}

bool QueueOrder::may_preempt(const QueueEntry& entry) const {
    return victims_.contains(preemption_class(entry));
}

bool QueueOrder::compete(const QueueEntry& first, const QueueEntry& second) const {
    const Index own = first.placement->partition;
    const Index other = second.placement->partition;
    const auto& shared = snapshot_->queue_rules.shared_nodes;
    if (own == other || own == no_index || other == no_index || shared.empty()) return true;
    return std::find(shared[own].begin(), shared[own].end(), other) != shared[own].end();
}

}  // namespace fairway
