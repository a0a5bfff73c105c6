// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/cluster.hpp"

#include <fmt/format.h>

namespace fairway {

std::string association_label(const Cluster& cluster, Index association) {
    const AssociationName& name = cluster.names[association];
    if (!cluster.tree[association].is_user) return name.account;
    return fmt::format("{} in {}{}", name.user, name.account,
                       name.partition.empty() ? "" : " (partition " + name.partition + ")");
}

std::string in_pool(const Cluster& cluster, Index pool) {
    if (pool >= cluster.pools.size()) return {};
    return pool == default_pool ? " in the default pool" : " in pool " + cluster.pools[pool].name;
}

}  // namespace fairway
