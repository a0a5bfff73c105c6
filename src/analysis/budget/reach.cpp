// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/budget/reach.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/submit/association.hpp"
#include "base/text.hpp"
#include "rules/partition_access.hpp"

namespace fairway::budget {
namespace {

bool admits(const Snapshot& snapshot, Index user, const Placement& placement) {
    const AssociationName& name = snapshot.cluster.names[user];
    if (!submit::covers(name, snapshot.cluster.partitions[placement.partition].name)) return false;
    // Anyone may be given a reservation.
    return broken_rules(snapshot, {.partition = placement.partition,
                                   .qos = placement.qos,
                                   .association = user,
                                   .account = name.account,
                                   .is_root = name.user == "root",
                                   .has_reservation = true})
        .empty();
}

}  // namespace

Reach::Reach(const Snapshot& snapshot)
    : snapshot_(snapshot), all_(budgets_of(snapshot)), has_budget_(snapshot.cluster.qos.size()) {
    for (const auto& [key, budget] : all_) {
        if (budget.owner.is_qos) has_budget_[budget.owner.position] = true;
    }
    for (Index at = 0; at < snapshot.cluster.qos.size(); ++at) {
        qos_by_name_[lower_case(snapshot.cluster.qos[at].name)] = at;
    }
    for (const JobRecord& record : snapshot.jobs) {
        const Job& job = record.job;
        if (job.qos != no_index && has_budget_[job.qos])
            qos_in_use_[job.association].insert(job.qos);
    }
}

std::vector<Index> Reach::qos_open_to(Index user) const {
    const Cluster& cluster = snapshot_.cluster;
    const auto access = cluster.access.find(user);
    std::vector<Index> open;
    if (access == cluster.access.end() || !access->second.qos) {
        open.resize(cluster.qos.size());
        std::iota(open.begin(), open.end(), 0);
    } else {
        for (const std::string& name : *access->second.qos) {
            const auto found = qos_by_name_.find(lower_case(name));
            if (found != qos_by_name_.end()) open.push_back(found->second);
        }
        // Slurm checks that list only under AccountingStorageEnforce=qos.
        if (const auto used = qos_in_use_.find(user); used != qos_in_use_.end()) {
            open.insert(open.end(), used->second.begin(), used->second.end());
        }
    }
    if (open.empty()) open.push_back(no_index);
    return open;
}

/// One for each pair of a partition's QOS and a job's, where those without a budget count as one.
const Reach::Routes& Reach::routes_of(Index user) {
    const Cluster& cluster = snapshot_.cluster;
    const auto [entry, is_new] = routes_.try_emplace(
        {cluster.tree[user].parent, cluster.names[user].partition, qos_open_to(user)});
    Routes& routes = entry->second;
    if (!is_new) return routes;
    const auto if_budgeted = [&](Index qos) {
        return qos != no_index && has_budget_[qos] ? qos : no_index;
    };
    std::set<std::pair<Index, Index>> taken;
    for (const Index qos : std::get<2>(entry->first)) {
        if (cluster.partitions.empty()) routes.emplace_back(no_index, qos);
        for (Index partition = 0; partition < cluster.partitions.size(); ++partition) {
            const std::pair pair{if_budgeted(cluster.partitions[partition].qos), if_budgeted(qos)};
            if (taken.contains(pair) || !admits(snapshot_, user, {partition, qos})) continue;
            taken.insert(pair);
            routes.emplace_back(partition, qos);
        }
    }
    if (routes.empty()) routes.emplace_back(no_index, no_index);
    return routes;
}

void Reach::add(const Job& job, bool only_new, Budgets& found) const {
    const JobLimits limits = limits_of(snapshot_.cluster, job);
    const std::span<const Bound> bounds = limits.at(LimitStage::running);
    for (const Bound& bound : bounds) {
        if (!is_budget(*bound.kind)) continue;
        const Budget& whole = all_.at(key_of(bound));
        const auto [entry, is_new] = found.try_emplace(key_of(bound), whole);
        Budget& budget = entry->second;
        if (only_new && !is_new) continue;
        budget.enforced = whole.enforced && (!bound.overridden || (!is_new && budget.enforced));
        if (!bound.overridden) continue;
        const auto first = std::ranges::find_if(bounds, [&](const Bound& other) {
            return other.kind == bound.kind && other.tres == bound.tres;
        });
        budget.replaced_by.insert(first->owner.position);
    }
}

std::vector<Budget> Reach::above(std::span<const Index> associations) {
    if (all_.empty()) return {};
    const ShareTree& tree = snapshot_.cluster.tree;
    Budgets found;
    for (const Index at : associations) {
        if (!tree[at].is_user) continue;
        for (const auto& [partition, qos] : routes_of(at)) {
            add({.association = at, .partition = partition, .qos = qos}, false, found);
        }
    }
    // An account runs no job, so it has no say in whether a QOS replaces a budget.
    for (const Index at : associations) {
        if (!tree[at].is_user) add({.association = at}, true, found);
    }
    std::vector<Budget> listed;
    listed.reserve(found.size());
    for (auto& [key, budget] : found) {
        if (!budget.enforced) {
            budget.blocks = false;
            budget.runs_out.reset();
        }
        listed.push_back(std::move(budget));
    }
    return listed;
}

}  // namespace fairway::budget
