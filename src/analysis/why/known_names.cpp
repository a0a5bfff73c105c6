// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/known_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"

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

bool is_cut_from(std::string_view cut, std::string_view name) {
    // A name that is no longer than its column is printed whole.
    return cut.ends_with('+') && name.size() > cut.size() &&
           equal_ignoring_case(cut.substr(0, cut.size() - 1), name.substr(0, cut.size() - 1));
}

std::string resolve_name(const Snapshot& snapshot, NameKind kind, std::string_view typed,
                         const std::vector<std::string>& accounts) {
    const Cluster& cluster = snapshot.cluster;
    const bool users = kind == NameKind::user;
    std::vector<Index> fitting;
    for (Index at = 0; at < cluster.names.size(); ++at) {
        const AssociationName& row = cluster.names[at];
        if (cluster.tree[at].is_user != users) continue;
        const std::string& name = users ? row.user : row.account;
        if (equal_ignoring_case(name, typed)) return std::string{typed};
        if (is_cut_from(name, typed) && (accounts.empty() || is_among(row.account, accounts)))
            fitting.push_back(at);
    }
    if (fitting.empty()) return std::string{typed};
    const AssociationName& first = cluster.names[fitting.front()];
    if (fitting.size() == 1) return users ? first.user : first.account;

    constexpr std::size_t most_named = 5;
    std::vector<std::string> rows;
    for (const Index at : fitting) {
        if (rows.size() < most_named) rows.push_back(association_label(cluster, at));
    }
    const bool account_tells = users && std::ranges::any_of(fitting, [&](Index at) {
                                   return cluster.names[at].account != first.account;
                               });
    throw std::runtime_error(fmt::format(
        "sshare cut long names short, and '{}' fits {} rows: {}; {}save its output again with -P",
        typed, fitting.size(), listed(rows),
        account_tells ? "choose one with --account, or " : ""));
}

}  // namespace fairway::why
