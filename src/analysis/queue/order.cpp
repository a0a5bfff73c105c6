// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/queue/order.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "analysis/queue/job_names.hpp"

namespace fairway {
namespace {

/// Every test but preemption; together they are a strict order.
Precedence plain_precedence(const QueueEntry& a, const QueueEntry& b) {
    if (a.job->expedited != b.job->expedited) return {Decider::expedited, a.job->expedited};
    if (a.reserved != b.reserved) return {Decider::reservation, a.reserved};
    if (a.tier != b.tier) return {Decider::tier, a.tier > b.tier};
    if (a.priority != b.priority) return {Decider::priority, a.priority > b.priority};
    const Time submitted = a.job->job.submit;
    if (submitted != b.job->job.submit) {
        return {Decider::submit_time, submitted < b.job->job.submit};
    }
    // What remains of an array has the array's id, and follows the tasks that were split off.
    const auto key = [](const QueueEntry& entry) {
        const JobRecord& job = *entry.job;
        return std::tuple{job.array_id != 0 ? job.array_id : job.job.id,
                          single_task(job).value_or(no_index), entry.job,
                          entry.placement - job.placements.data()};
    };
    return {Decider::job_id, key(a) < key(b)};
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

/// The entries of one QOS or partition, as positions in the plain order.
struct PreemptionClass {
    std::vector<std::size_t> members;
    std::size_t next = 0;
    /// Classes with entries left that preempt this one.
    std::size_t preemptors = 0;

    [[nodiscard]] std::size_t head() const { return members[next]; }
};

}  // namespace

QueueOrder::QueueOrder(const Snapshot& snapshot)
    : snapshot_(&snapshot), victims_(preemption_victims(snapshot)) {
    const auto& partitions = snapshot.cluster.partitions;
    for (const JobRecord& job : snapshot.jobs) {
        const WaitKind wait = wait_kind(job, snapshot.taken);
        for (const Placement& place : job.placements) {
            entries_.push_back(
                {.job = &job,
                 .placement = &place,
                 .wait = wait,
                 .reserved = !job.reservation.empty(),
                 .tier = place.partition == no_index ? 0 : partitions[place.partition].tier,
                 .priority = place.priority});
        }
    }
    if (snapshot.queue_rules.het_priority != HetPriority::own) {
        sort_het_jobs_as_one(entries_, snapshot.queue_rules.het_priority);
    }
    const auto aside = std::stable_partition(entries_.begin(), entries_.end(), [](const auto& e) {
        return scheduler_considers(e.wait);
    });
    std::sort(entries_.begin(), aside,
              [](const auto& a, const auto& b) { return plain_precedence(a, b).first_leads; });
    std::stable_sort(aside, entries_.end(),
                     [](const auto& a, const auto& b) { return a.job->job.id < b.job->job.id; });
    if (snapshot.queue_rules.preemption != Preemption::none) {
        const auto ordinary = std::find_if(entries_.begin(), aside,
                                           [](const auto& entry) { return !entry.job->expedited; });
        merge_by_preemption({ordinary, aside});
    }
    for (auto entry = entries_.begin(); entry != aside; ++entry) entry->position = ++length_;
}

// Preemption is no strict order, so it cannot go into a sort. Instead the next entry is always the
// best one that nothing left preempts, which is Slurm's order whenever Slurm has a definite one.
void QueueOrder::merge_by_preemption(std::span<QueueEntry> sorted) {
    std::map<Index, PreemptionClass> classes;
    for (std::size_t at = 0; at < sorted.size(); ++at) {
        classes[preemption_class(sorted[at])].members.push_back(at);
    }
    const auto for_each_victim = [&](Index preemptor, auto&& action) {
        if (!victims_.contains(preemptor)) return;
        for (const Index victim : victims_.at(preemptor)) {
            if (classes.contains(victim)) action(victim, classes.at(victim));
        }
    };
    for (auto& [id, group] : classes) {
        for_each_victim(id, [](Index, PreemptionClass& victim) { ++victim.preemptors; });
        if (!preempts_within(id)) continue;
        std::stable_sort(group.members.begin(), group.members.end(), [&](auto a, auto b) {
            return sorted[a].placement->priority > sorted[b].placement->priority;
        });
    }
    std::set<std::pair<std::size_t, Index>> open;
    std::set<std::pair<std::size_t, Index>> waiting;
    for (const auto& [id, group] : classes) {
        (group.preemptors == 0 ? open : waiting).emplace(group.head(), id);
    }

    std::vector<QueueEntry> merged;
    while (!open.empty() || !waiting.empty()) {
        // Only a loop of preemptions, which slurmdbd refuses, leaves none open.
        auto& source = open.empty() ? waiting : open;
        const auto [at, id] = source.extract(source.begin()).value();
        for (auto passed = waiting.begin();
             !contradictory_ && passed != waiting.end() && passed->first < at; ++passed) {
            contradictory_ = !preempts(id, passed->second);
        }
        merged.push_back(sorted[at]);
        PreemptionClass& group = classes.at(id);
        if (++group.next < group.members.size()) {
            open.emplace(group.head(), id);
            continue;
        }
        for_each_victim(id, [&](Index victim_id, PreemptionClass& victim) {
            if (--victim.preemptors > 0 || victim.next == victim.members.size()) return;
            open.insert(waiting.extract({victim.head(), victim_id}));
        });
    }
    std::copy(merged.begin(), merged.end(), sorted.begin());
}

Index QueueOrder::preemption_class(const QueueEntry& entry) const {
    return snapshot_->queue_rules.preemption == Preemption::qos ? entry.placement->qos
                                                                : entry.placement->partition;
}

bool QueueOrder::preempts(Index first_class, Index second_class) const {
    const auto found = victims_.find(first_class);
    return found != victims_.end() &&
           std::binary_search(found->second.begin(), found->second.end(), second_class);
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
    const Index first_class = preemption_class(first);
    const Index second_class = preemption_class(second);
    if (preempts(first_class, second_class)) return {Decider::preemption, true};
    if (preempts(second_class, first_class)) return {Decider::preemption, false};
    if (first_class == second_class && first.priority != second.priority &&
        preempts_within(first_class)) {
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
