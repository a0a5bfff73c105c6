// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <unordered_set>

#include "analysis/lint/review.hpp"
#include "analysis/maui_review.hpp"
#include "base/closest_name.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "config/parameters.hpp"
#include "policies/htcondor/rank/quotas.hpp"

namespace fairway::lint {
namespace {

/// The names of one kind that the cluster has. With none, they count as unknown, and all pass.
class KnownNames {
public:
    KnownNames(Review& review, std::string_view kind) : review_(&review), kind_(kind) {}

    void add(const std::string& name) {
        if (!name.empty() && folded_.insert(lower_case(name)).second) names_.push_back(name);
    }

    bool check(const std::string& name, std::size_t line) {
        if (names_.empty() || folded_.contains(lower_case(name))) return true;
        // A search reads every name, so only the first few slips get one.
        const std::string hint = ++misses_ <= 20 ? did_you_mean(name, names_) : "";
        review_->report("unknown-name", review_->in_policy_file(line),
                        "the cluster has no {} '{}', so this line applies to no job{}", kind_, name,
                        hint.empty() ? "; add it, or remove the line" : hint);
        return false;
    }

private:
    Review* review_;
    std::string_view kind_;
    std::unordered_set<std::string> folded_;
    std::vector<std::string> names_;
    std::size_t misses_ = 0;
};

KnownNames names_in_tree(Review& review, std::string_view kind,
                         std::string AssociationName::*part) {
    KnownNames known{review, kind};
    if (!review.site.snapshot.whole_tree) return known;
    for (const AssociationName& name : review.cluster.names) known.add(name.*part);
    return known;
}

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

void check_groups(Review& review, const htcondor::Config& config,
                  const std::unordered_set<std::string>& limited, bool sees_limits) {
    KnownNames accounts = names_in_tree(review, "account", &AssociationName::account);
    const double pool = htcondor::pool_size(config, review.cluster);
    const auto figures = htcondor::assign_quotas(config, pool);
    for (std::size_t at = 1; at < config.groups.size(); ++at) {
        const htcondor::Group& group = config.groups[at];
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
                pool > 0 ? fmt::format("{:.0f}", htcondor::whole_cpus(figures[at].subtree_quota))
                         : "QUOTA");
        }
    }
}

void check_htcondor(Review& review) {
    const htcondor::Config config = htcondor::parse_config(review.cluster.tables);
    const bool sees_limits = review.site.has_limits && review.site.snapshot.whole_tree;
    const auto limited = cpu_limited(review.cluster);
    check_groups(review, config, limited, sees_limits);
    KnownNames users = names_in_tree(review, "user", &AssociationName::user);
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

void check_maui(Review& review) {
    const maui::Rules rules = maui::parse_rules(review.cluster.tables);
    for (const maui::Remark& remark : maui::review_rules(rules)) {
        // The rest may be meant, and the policy's page describes it.
        const bool floored = remark.id == "floor-hides-priority";
        if (remark.idle_lines.empty() && !floored) continue;
        review.report(floored ? "maui-floor" : "maui-no-effect", review.in_policy_file(remark.line),
                      "{}", remark.text);
    }
    const auto check_names = [&](maui::Kind kind, KnownNames known) {
        for (const maui::Credential& entry : rules.credentials[kind].entries()) {
            if (entry.name != maui::default_name) known.check(entry.name, entry.line);
        }
    };
    check_names(maui::Kind::user, names_in_tree(review, "user", &AssociationName::user));
    check_names(maui::Kind::account, names_in_tree(review, "account", &AssociationName::account));
    KnownNames partitions{review, "partition"};
    for (const Partition& partition : review.cluster.partitions) partitions.add(partition.name);
    check_names(maui::Kind::job_class, std::move(partitions));
}

}  // namespace

void check_policy_file(Review& review) {
    const std::string_view policy = review.settings.parameters.policy;
    const PolicyTables& tables = review.cluster.tables;
    if (policy == default_policy) {
        if (tables.records.empty()) return;
        review.report("policy-file-unused", review.in_policy_file(tables.records[0][0].line),
                      "the multifactor policy does not read this file; add policy=htcondor or "
                      "policy=maui to PriorityParameters");
        return;
    }
    if (tables.records.empty()) {
        if (!review.site.whole_config || tables.file.empty()) return;
        review.report("policy-file-missing", review.at("PriorityParameters"),
                      "{} is missing or empty, so policy={} runs on its bare defaults; write it as "
                      "fairway.conf(5) describes",
                      tables.file, policy);
        return;
    }
    try {
        (policy == "htcondor" ? check_htcondor : check_maui)(review);
    } catch (const InputError& failure) {
        review.report("policy-file", review.in_policy_file(failure.line()), "{}", failure.cause());
    }
}

}  // namespace fairway::lint
