// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/group_report.hpp"

#include <algorithm>
#include <tuple>

#include "analysis/policy_run.hpp"
#include "core/standings.hpp"

namespace fairway::htcondor {

GroupReport report_groups(const Snapshot& snapshot) {
    const Cluster& cluster = snapshot.cluster;
    GroupReport report{.config = parse_config(cluster.tables)};
    const Pool pool = survey(report.config, cluster, jobs_to_rank(snapshot));
    report.pool_size = pool.size;
    for (const GroupFigures& figures : pool.groups) report.groups.push_back({.figures = figures});

    std::vector<const Submitter*> active(cluster.tree.size());
    for (const Submitter& submitter : pool.submitters) {
        if (submitter.association != no_index) active[submitter.association] = &submitter;
    }
    for (Index at = 1; at < cluster.tree.size(); ++at) {
        const Index group = pool.group_of(at);
        if (cluster.tree[at].is_user) {
            report.users.push_back({active[at] != nullptr
                                        ? *active[at]
                                        : submitter_in(report.config, cluster, at, group),
                                    snapshot.has_usage && is_listed(snapshot, at)});
        } else if (group != pool.group_of(cluster.tree[at].parent)) {
            report.groups[group].account = at;
            const auto limits = cluster.limits.find(at);
            if (limits == cluster.limits.end() || !limits->second.grp_tres.contains("cpu"))
                continue;
            report.groups[group].limit = limits->second.grp_tres.at("cpu");
        }
    }
    const auto key = [&](const UserRow& row) {
        const Submitter& one = row.submitter;
        return std::tuple{one.group, !row.usage_known,
                          row.usage_known ? one.effective_priority() : 0,
                          std::string_view{cluster.names[one.association].user}, one.association};
    };
    std::sort(report.users.begin(), report.users.end(),
              [&](const UserRow& a, const UserRow& b) { return key(a) < key(b); });
    return report;
}

}  // namespace fairway::htcondor
