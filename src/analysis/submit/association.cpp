// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/submit/association.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "base/text.hpp"
#include "core/standings.hpp"
#include "rules/defaults.hpp"

namespace fairway::submit {

bool covers(const AssociationName& name, std::string_view partition) {
    return name.partition.empty() || equal_ignoring_case(name.partition, partition);
}

bool is_default(const Cluster& cluster, Index association) {
    const auto found = cluster.access.find(association);
    return found != cluster.access.end() && found->second.is_default;
}

std::vector<Index> associations_of(const Snapshot& snapshot, std::string_view user,
                                   std::string_view account, std::string_view partition) {
    const Cluster& cluster = snapshot.cluster;
    std::vector<Index> own;
    for (Index at = 0; at < cluster.tree.size(); ++at) {
        if (!cluster.tree[at].is_user || !equal_ignoring_case(cluster.names[at].user, user))
            continue;
        own.push_back(at);
        if (account.empty() && is_default(cluster, at)) account = cluster.names[at].account;
    }
    if (own.size() < 2) return own;
    const Standings standings = best_standings(snapshot);
    std::vector<Index> sorted = own;
    std::ranges::stable_sort(sorted, std::greater{}, [&](Index at) {
        const AssociationName& name = cluster.names[at];
        const double fair_share = standings.rows[at].fair_share;
        const bool fits = partition.empty() || covers(name, partition);
        // One that its account also has for this partition takes its place.
        const bool is_replaced =
            name.partition.empty() && std::ranges::any_of(own, [&](Index other) {
                const AssociationName& theirs = cluster.names[other];
                return theirs.account == name.account && !theirs.partition.empty() &&
                       covers(theirs, partition);
            });
        return std::tuple{equal_ignoring_case(name.account, account), fits && !is_replaced,
                          std::isnan(fair_share) ? 0 : fair_share, cluster.tree[at].shares > 0,
                          -cluster.tree[at].usage};
    });
    return sorted;
}

std::string default_qos_of(const Cluster& cluster, Index association) {
    if (const auto found = cluster.access.find(association); found != cluster.access.end()) {
        const AssociationAccess& access = found->second;
        if (!access.default_qos.empty()) return access.default_qos;
        if (access.qos && access.qos->size() == 1) return access.qos->front();
    }
    return std::string{usual_qos};
}

}  // namespace fairway::submit
