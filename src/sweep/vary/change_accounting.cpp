// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "config/slurm_values.hpp"
#include "formats/account_dump/line.hpp"
#include "model/limit_kinds.hpp"
#include "rules/defaults.hpp"
#include "sources/files.hpp"
#include "sweep/vary/changes.hpp"

namespace fairway::sweep {
namespace {

/// As sacctmgr takes it, which clears a value with -1. A limit is cleared here, and needs no
/// option, since sacctmgr would want the name of each TRES.
std::optional<DumpOption> option_for(const Change& change, Limits& limits) {
    DumpOption option = dump_option(change.key.name, change.value);
    if (!change.value.empty() && change.value != "-1") return option;
    for (const LimitKind& kind : limit_kinds()) {
        if (kind.qos_name != change.key.name && kind.association_name != change.key.name) continue;
        std::visit([&](auto member) { limits.*member = {}; }, kind.member);
        return std::nullopt;
    }
    option.value = list_has("preempt,flags,preemptmode", option.key) ? "" : "-1";
    return option;
}

Index qos_called(const VariedKey& key, const Trace& trace, Cluster& cluster) {
    std::vector<std::string> names{std::string{usual_qos}};
    for (const Qos& qos : cluster.qos) names.push_back(qos.name);
    const auto has_it = [&](const TraceJob& job) {
        return equal_ignoring_case(trace.names[job.qos], key.subject);
    };
    if (!is_among(key.subject, names) && std::ranges::none_of(trace.jobs, has_it)) {
        refuse_subject(key, names);
    }
    const std::size_t known = cluster.qos.size();
    const Index at = find_or_add_qos(cluster.qos, key.subject);
    if (at == known) cluster.qos[at].defined = false;
    return at;
}

void change_qos(const Change& change, const Trace& trace, Snapshot& site) {
    Cluster& cluster = site.cluster;
    const Index at = qos_called(change.key, trace, cluster);
    if (change.key.name == "Preempt") {
        cluster.qos[at].preempts.clear();
        for (const std::string_view name : list_entries(change.value)) {
            if (name != "-1")
                qos_called({KeyScope::qos, std::string{name}, "Preempt"}, trace, cluster);
        }
    }
    if (change.key.name == "PreemptMode") {
        std::erase(site.queue_rules.preempt_within, at);
        if (list_has(change.value, "within")) site.queue_rules.preempt_within.push_back(at);
    }
    Qos& qos = cluster.qos[at];
    qos.defined = true;
    if (const auto option = option_for(change, qos.limits)) apply_qos_option(*option, qos);
    add_limited_tres(qos.limits, cluster.tres);
}

/// A user has one for each account and partition, unless the subject is "USER@ACCOUNT".
std::vector<Index> associations_called(const VariedKey& key, const Cluster& cluster) {
    std::vector<Index> found;
    std::vector<std::string> names;
    for (Index at = 0; at < cluster.names.size(); ++at) {
        const AssociationName& name = cluster.names[at];
        if (name.user.empty() != (key.scope == KeyScope::account)) continue;
        names.push_back(name.user.empty() ? lower_case(name.account) : name.user);
        if (names.back() == key.subject || name.user + '@' + name.account == key.subject) {
            found.push_back(at);
        }
    }
    if (found.empty()) refuse_subject(key, names);
    return found;
}

/// `top` and, in rising order, those below it that take a value from it.
template <typename Inherits>
std::vector<Index> with_heirs(const ShareTree& tree, Index top, Inherits inherits) {
    std::vector<Index> heirs{top};
    for (Index at = top + 1; !tree[top].is_user && at < tree.size(); ++at) {
        if (std::ranges::binary_search(heirs, tree[at].parent) && inherits(at)) heirs.push_back(at);
    }
    return heirs;
}

void change_association(const Change& change, Index top, Cluster& cluster) {
    ShareTree& tree = cluster.tree;
    if (change.key.name == "DefaultQOS") {
        for (const Index at : with_heirs(tree, top, [](Index) { return true; })) {
            if (tree[at].is_user) cluster.access[at].default_qos = lower_case(change.value);
        }
        return;
    }
    const std::uint32_t priority = tree[top].priority;
    if (change.key.name == "Priority")
        tree[top].priority = top > 0 ? tree[tree[top].parent].priority : 0;
    Limits& limits = cluster.limits[top];
    if (const auto option = option_for(change, limits)) {
        apply_association_option(*option, tree[top]);
        apply_dump_limit(*option, limits);
    }
    add_limited_tres(limits, cluster.tres);
    if (!limits_anything(limits)) cluster.limits.erase(top);
    const auto had_the_same = [&](Index at) { return tree[at].priority == priority; };
    for (const Index at : with_heirs(tree, top, had_the_same))
        tree[at].priority = tree[top].priority;
}

}  // namespace

void change_accounting(const Change& change, const Trace& trace, Snapshot& site) {
    const VariedKey& key = change.key;
    if (key.scope == KeyScope::qos) {
        change_qos(change, trace, site);
    } else if (key.scope == KeyScope::account || key.scope == KeyScope::user) {
        if (key.name == "DefaultQOS" && !change.value.empty()) {
            qos_called({KeyScope::qos, change.value, key.name}, trace, site.cluster);
        }
        for (const Index at : associations_called(key, site.cluster)) {
            change_association(change, at, site.cluster);
        }
    } else {
        return;
    }
    widen_tres_tables(site);
}

}  // namespace fairway::sweep
