// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/saved_accounts.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "config/slurm_values.hpp"
#include "formats/snapshot/json.hpp"
#include "model/limit_kinds.hpp"
#include "sources/files.hpp"

namespace fairway {
namespace {

template <typename Limit>
void drop_if_same(std::optional<Limit>& own, const std::optional<Limit>& above) {
    if (own == above) own.reset();
}

void drop_if_same(TresLimits& own, const TresLimits& above) {
    std::erase_if(own, [&](const auto& entry) { return std::ranges::count(above, entry) > 0; });
}

/// Children come first, while their parents still have all their limits.
void drop_inherited_limits(Cluster& cluster) {
    for (auto own = cluster.limits.rbegin(); own != cluster.limits.rend(); ++own) {
        const auto above = cluster.limits.find(cluster.tree[own->first].parent);
        if (above == cluster.limits.end()) continue;
        for (const LimitKind& kind : limit_kinds()) {
            if (kind.scope == LimitScope::group) continue;
            std::visit(
                [&](auto member) { drop_if_same(own->second.*member, above->second.*member); },
                kind.member);
        }
    }
    std::erase_if(cluster.limits, [](const auto& own) { return !limits_anything(own.second); });
}

void take_use(const std::map<Index, LimitUsage>& table, Index from, std::size_t tres,
              std::map<Index, LimitUsage>& into, Index at) {
    const auto found = table.find(from);
    if (found == table.end()) return;
    LimitUsage& use = into[at] = {.wall = found->second.wall, .tres_mins = found->second.tres_mins};
    if (!use.tres_mins.empty()) use.tres_mins.resize(tres);
}

void take_qos(Snapshot& dump, const Snapshot& site) {
    std::vector<Qos>& all = dump.cluster.qos;
    for (Index from = 0; from < site.cluster.qos.size(); ++from) {
        const std::size_t known = all.size();
        const Index at = find_or_add_qos(all, site.cluster.qos[from].name);
        take_use(site.qos_use, from, dump.cluster.tres.size(), dump.qos_use, at);
        if (at < known && all[at].defined) continue;
        all[at] = site.cluster.qos[from];
        if (std::ranges::count(site.queue_rules.preempt_within, from) > 0) {
            dump.queue_rules.preempt_within.push_back(at);
        }
    }
}

/// An account keeps what is its own, such as the usage of users who have gone, wherever it moves.
void move_usage(const ShareTree& tree, const std::vector<Index>& moved_to, ShareTree& into) {
    std::vector<Usage> below(tree.size());
    for (auto from = static_cast<Index>(tree.size()); from-- > 0;) {
        const bool stays = moved_to[from] != no_index;
        if (from > 0) below[tree[from].parent] += stays ? tree[from].usage : below[from];
        if (stays)
            add_usage(into, moved_to[from], std::max<Usage>(tree[from].usage - below[from], 0));
    }
}

void take_usage(Snapshot& dump, const Snapshot& site) {
    using Name = std::tuple<std::string, std::string, std::string>;
    const auto name_of = [](const AssociationName& name) {
        return Name{lower_case(name.account), name.user, name.partition};
    };
    std::map<Name, Index> positions;
    for (Index at = 0; at < dump.cluster.names.size(); ++at) {
        positions[name_of(dump.cluster.names[at])] = at;
    }
    const ShareTree& tree = site.cluster.tree;
    std::vector<Index> moved_to(tree.size(), no_index);
    for (auto from = static_cast<Index>(tree.size()); from-- > 0;) {
        const auto found = positions.find(name_of(site.cluster.names[from]));
        if (found == positions.end()) continue;
        moved_to[from] = found->second;
        take_use(site.association_use, from, dump.cluster.tres.size(), dump.association_use,
                 found->second);
    }
    const ShareTree idle = dump.cluster.tree;
    move_usage(tree, moved_to, dump.cluster.tree);
    for (const auto& [pool, usage] : site.cluster.pool_usage.by_pool) {
        ShareTree before = tree;
        for (Index at = 0; at < tree.size(); ++at)
            before[at].usage = at < usage.size() ? usage[at] : 0;
        ShareTree after = idle;
        move_usage(before, moved_to, after);
        for (const Association& row : after)
            dump.cluster.pool_usage.by_pool[pool].push_back(row.usage);
    }
    dump.has_usage = site.has_usage;
    dump.policy_state = site.policy_state;
}

}  // namespace

SavedAccounts load_accounts(const std::string& path) {
    const std::string text = read_text_file(path, snapshot_size_limit);
    const std::string file = input_name(path);
    if (looks_like_snapshot(text)) {
        Snapshot snapshot = snapshot_of_json(text, file);
        drop_inherited_limits(snapshot.cluster);
        return {std::move(snapshot), file};
    }
    if (!looks_like_account_dump(text) || text.size() > account_dump_size_limit) {
        throw InputError(
            file, 0,
            "give a file of 'fairway snapshot', or one of 'sacctmgr dump' of up to 64 MiB");
    }
    AccountDump dump = parse_account_dump(text, file);
    return {snapshot_of_dump(dump), file, /*is_dump=*/true, std::move(dump.unknown_options)};
}

void forget_jobs(Snapshot& snapshot) {
    snapshot.jobs = std::vector<JobRecord>{};
    for (auto* const table : {&snapshot.association_use, &snapshot.qos_use}) {
        for (auto& [owner, use] : *table) use = {.wall = use.wall, .tres_mins = use.tres_mins};
    }
    if (snapshot.licences) {
        for (Licence& licence : *snapshot.licences) licence.used = licence.reserved = 0;
    }
    if (!snapshot.nodes) return;
    for (Node& node : *snapshot.nodes) {
        node.allocated.clear();
        node.owner.reset();
        for (Gres& gres : node.gres) gres.allocated = 0;
    }
}

void forget_usage(Snapshot& snapshot) {
    snapshot.association_use.clear();
    snapshot.qos_use.clear();
    snapshot.policy_state.clear();
    snapshot.cluster.pool_usage = {};
    for (Association& association : snapshot.cluster.tree) association.usage = 0;
}

void complete_dump(Snapshot& dump, const Snapshot& site) {
    add_settings(dump, site);
    dump.has_settings = site.has_settings;
    dump.taken = site.taken;
    dump.whole_reservations = site.whole_reservations;
    dump.licences = site.licences;
    dump.queue_rules.preemption = site.queue_rules.preemption;
    take_qos(dump, site);
    take_usage(dump, site);
}

}  // namespace fairway
