// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/budget/balances.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/budget/reach.hpp"
#include "analysis/why/obstacles/limit.hpp"

namespace fairway::budget {

Index usual_tres(const Budgets& budgets) {
    std::map<Index, std::size_t> counts;
    for (const auto& [key, budget] : budgets) {
        // A limit of 0 shuts a resource off, and is no grant.
        if (budget.limit > 0) ++counts[budget.tres];
    }
    if (counts.empty()) return tres_index::cpu;
    const auto merit = [](const auto& entry) {
        return std::tuple{entry.first != no_index, entry.second,
                          entry.first == tres_index::billing};
    };
    return std::ranges::max_element(counts, {}, merit)->first;
}

std::vector<Balance> balances_of(const Snapshot& snapshot, std::span<const Index> associations,
                                 Index tres) {
    const Cluster& cluster = snapshot.cluster;
    Reach reach{snapshot};
    std::map<std::pair<std::string, std::string>, double> least;
    for (const Index& at : associations) {
        if (!cluster.tree[at].is_user) continue;
        const AssociationName& name = cluster.names[at];
        for (const Budget& budget : reach.above({&at, 1})) {
            if (budget.tres != tres || !budget.enforced) continue;
            const Index owner = budget.owner.position;
            std::string project = budget.owner.is_qos ? cluster.qos[owner].name : name.account;
            if (!budget.owner.is_qos && owner == at && !name.partition.empty()) {
                project += " (partition " + name.partition + ")";
            }
            const double left = why::left_of(budget);
            double& known = least.try_emplace({name.user, std::move(project)}, left).first->second;
            known = std::min(known, left);
        }
    }
    std::vector<Balance> balances;
    balances.reserve(least.size());
    for (const auto& [who, left] : least) balances.push_back({who.first, who.second, left});
    return balances;
}

}  // namespace fairway::budget
