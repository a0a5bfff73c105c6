// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <tuple>

#include "core/standings.hpp"
#include "policies/htcondor/report/report.hpp"

namespace fairway::htcondor {
namespace {

double if_known(bool known, double figure) {
    return known ? figure : std::numeric_limits<double>::quiet_NaN();
}

std::vector<GroupMember> members_of(const Snapshot& snapshot, const Config& config,
                                    const Pool& pool) {
    const Cluster& cluster = snapshot.cluster;
    std::vector<const Submitter*> active(cluster.tree.size());
    for (const Submitter& submitter : pool.submitters) {
        if (submitter.association != no_index) active[submitter.association] = &submitter;
    }
    std::vector<GroupMember> members;
    for (Index at = 1; at < cluster.tree.size(); ++at) {
        if (!cluster.tree[at].is_user) continue;
        const Submitter one = active[at] != nullptr
                                  ? *active[at]
                                  : submitter_in(config, cluster, at, pool.group_of(at));
        const bool seen = snapshot.has_usage && is_listed(snapshot, at);
        members.push_back({at, one.group, if_known(seen, one.effective_priority()),
                           if_known(seen, one.real_priority), one.factor,
                           if_known(snapshot.has_jobs, one.in_use),
                           if_known(snapshot.has_jobs, one.demand),
                           if_known(seen, cluster.tree[at].usage / 3600), one.floor, one.ceiling,
                           one.demand == 0 && !(seen && one.real_priority > best_real_priority)});
    }
    std::ranges::sort(members, {}, [&](const GroupMember& one) {
        const bool hidden = std::isnan(one.effective_priority);
        return std::tuple{one.group, hidden, hidden ? 0 : one.effective_priority,
                          std::string_view{cluster.names[one.association].user}, one.association};
    });
    return members;
}

}  // namespace

GroupReport report_groups(const Snapshot& snapshot) {
    const Cluster& cluster = snapshot.cluster;
    const Config config = parse_config(cluster.tables);
    const Pool pool = survey(config, cluster, jobs_to_rank(snapshot));
    const bool sized = pool.size > 0 || cluster.capacity.cpus > 0;
    GroupReport report{.pool_size = if_known(sized, pool.size),
                       .oversubscription = config.oversubscription,
                       .sort_expression = config.sort_expression,
                       .users = members_of(snapshot, config, pool),
                       .notes = snapshot.unseen};
    std::vector<std::string>& notes = report.notes;
    if (!sized)
        notes.emplace_back(
            "The source has no nodes, so quotas are unknown; set PoolSize in fairway.conf.");
    if (!snapshot.has_jobs)
        notes.emplace_back("The source has no jobs, so allocations are unknown.");
    if (!snapshot.whole_queue)
        notes.emplace_back("Allocations count only the jobs that can be seen.");

    std::vector<Index> accounts(config.groups.size(), no_index);
    for (Index at = 1; at < cluster.tree.size(); ++at) {
        if (pool.group_of(at) != pool.group_of(cluster.tree[at].parent))
            accounts[pool.group_of(at)] = at;
    }
    for (Index at = 0; at < config.groups.size(); ++at) {
        const Group& group = config.groups[at];
        const GroupFigures& figures = pool.groups[at];
        report.groups.push_back({group.name, group.parent, if_known(group.is_static, group.quota),
                                 if_known(!group.is_static && at != 0, group.quota),
                                 group.accepts_surplus, group.autoregroup,
                                 if_known(sized, figures.subtree_quota),
                                 if_known(sized, figures.quota),
                                 if_known(sized && snapshot.has_jobs, figures.allocation),
                                 if_known(snapshot.has_jobs, figures.in_use),
                                 if_known(snapshot.has_jobs, figures.demand)});
        const auto limits = cluster.limits.find(accounts[at]);
        if (limits != cluster.limits.end() && limits->second.grp_tres.contains("cpu")) {
            report.groups.back().limit = limits->second.grp_tres.at("cpu");
        }
        if (at != 0 && accounts[at] == no_index && group.children.empty() && snapshot.whole_tree &&
            cluster.tree.size() > 1) {
            notes.push_back(
                fmt::format("The group {} has no account, so no job can be in it.", group.name));
        }
    }
    return report;
}

}  // namespace fairway::htcondor
