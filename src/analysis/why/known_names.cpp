// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/known_names.hpp"

#include <fmt/format.h>

#include <array>
#include <set>
#include <stdexcept>

#include "base/closest_name.hpp"

namespace fairway::why {
namespace {

std::vector<std::string> names_of_kind(const Snapshot& snapshot, NameKind kind) {
    const Cluster& cluster = snapshot.cluster;
    std::set<std::string_view> names;
    if (kind == NameKind::partition) {
        for (const Partition& partition : cluster.partitions) names.insert(partition.name);
    } else if (kind == NameKind::qos) {
        for (const Qos& qos : cluster.qos) names.insert(qos.name);
    } else {
        const bool users = kind == NameKind::user;
        for (const AssociationName& name : cluster.names)
            names.insert(users ? name.user : name.account);
        for (const JobRecord& job : snapshot.jobs) names.insert(users ? job.user : job.account);
    }
    names.erase("");
    return {names.begin(), names.end()};
}

}  // namespace

void require_known(const Snapshot& snapshot, NameKind kind, std::string_view name) {
    const std::vector<std::string> known = names_of_kind(snapshot, kind);
    if (is_among(name, known)) return;
    constexpr std::array nouns{"user", "account", "partition", "QOS"};
    const bool may_be_hidden =
        !snapshot.whole_tree && (kind == NameKind::user || kind == NameKind::account);
    throw std::runtime_error(
        fmt::format("no {} '{}'{}{}", nouns.at(static_cast<std::size_t>(kind)), name,
                    may_be_hidden ? " in the part of the tree that can be seen" : "",
                    did_you_mean(name, known)));
}

}  // namespace fairway::why
