// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <unordered_set>

#include "base/text.hpp"
#include "policies/htcondor/report/report.hpp"

namespace fairway::htcondor {
namespace {

/// The accounts, and "USER\nACCOUNT" and "USER\n" for the users, that have a limit on CPUs.
std::unordered_set<std::string> cpu_limited(const Cluster& cluster) {
    std::unordered_set<std::string> limited;
    for (const auto& [association, limits] : cluster.limits) {
        if (!limits.grp_tres.contains("cpu")) continue;
        const AssociationName& name = cluster.names[association];
        const std::string user = name.user.empty() ? "" : lower_case(name.user) + '\n';
        limited.insert({user + lower_case(name.account), user});
    }
    return limited;
}

void check_groups(Review& review, const Config& config,
                  const std::unordered_set<std::string>& limited, bool sees_limits) {
    KnownNames accounts{review, KnownNames::Kind::account};
    // Part of a slurm.conf may have only some of the nodes.
    const double pool = review.site.snapshot.whole_config ? pool_size(config, review.cluster)
                                                          : config.pool_size.value_or(0);
    const auto figures = assign_quotas(config, pool);
    for (std::size_t at = 1; at < config.groups.size(); ++at) {
        const Group& group = config.groups[at];
        const Origin origin = review.in_policy_file(group.line);
        if (!accounts.check(group.name, group.line)) continue;
        if (group.factor && !config.groups[0].autoregroup) {
            review.report("group-factor", origin,
                          "Factor is only the default of the users in '{}', and does not serve the "
                          "group sooner; for that, change its quota or GroupSortExpr",
                          group.name);
        }
        if (group.accepts_surplus || group.autoregroup) continue;
        if (group.quota == 0) {
            review.report("group-no-quota", origin,
                          "group '{}' has no quota and takes no surplus, so its jobs always rank "
                          "last; give it Quota, DynamicQuota or AcceptSurplus=yes",
                          group.name);
        } else if (sees_limits && !limited.contains(lower_case(group.name)) &&
                   (pool == 0 || figures[at].subtree_quota < pool)) {
            review.report(
                "quota-unenforced", origin,
                "group '{0}' takes no surplus, but a priority cannot keep CPUs idle, so it will "
                "pass its quota; run 'sacctmgr modify account {0} set GrpTRES=cpu={1}'",
                group.name,
                pool > 0 ? fmt::format("{:.0f}", whole_cpus(figures[at].subtree_quota)) : "QUOTA");
        }
    }
}

}  // namespace

void lint(Review& review) {
    const Config config = parse_config(review.cluster.tables);
    const bool sees_limits = review.site.has_limits && review.site.snapshot.whole_tree;
    const auto limited = cpu_limited(review.cluster);
    check_groups(review, config, limited, sees_limits);
    KnownNames users{review, KnownNames::Kind::user};
    for (const auto& [who, rule] : config.users) {
        if (!users.check(who.first, rule.line) || !rule.ceiling || !sees_limits ||
            limited.contains(who.first + '\n' + who.second)) {
            continue;
        }
        review.report("quota-unenforced", review.in_policy_file(rule.line),
                      "a priority cannot keep CPUs idle, so user '{0}' will pass the Ceiling; run "
                      "'sacctmgr modify user {0} set GrpTRES=cpu={1:.0f}'",
                      who.first, *rule.ceiling);
    }
}

}  // namespace fairway::htcondor
