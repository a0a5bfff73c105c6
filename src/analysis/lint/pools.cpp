// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/pools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>
#include <variant>

#include "analysis/lint/lint.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "model/limit_kinds.hpp"

namespace fairway::lint {
namespace {

void check_pool_settings(Review& review) {
    using Kind = PoolProblem::Kind;
    const Cluster& cluster = review.cluster;
    const Snapshot& snapshot = review.site.snapshot;
    Cluster site{.settings = cluster.settings,
                 .tables = cluster.tables,
                 .tres = cluster.tres,
                 .partitions = cluster.partitions};
    const Origin origin = review.at("PriorityParameters");
    for (const PoolProblem& problem : put_pools_in_force(site)) {
        if (problem.kind == Kind::missing_tres && review.knows("AccountingStorageTRES"))
            review.report("pool-tres-missing", origin, "{}", problem.text);
    }
    const bool has_partitions =
        snapshot.whole_config && !cluster.partitions.empty() &&
        (!review.site.origins.partitions.empty() || !private_data_of(snapshot).partitions);
    for (const PoolProblem& problem : put_pools_in_force(site, PoolTres::optional)) {
        if (problem.kind == Kind::idle_line) {
            review.report("unknown-name", review.in_policy_file(problem.line), "{}", problem.text);
        } else if (problem.kind == Kind::shared_partition || has_partitions) {
            review.report("pool-partition", origin, "{}", problem.text);
        }
    }
    if (!snapshot.whole_tree || cluster.tree.empty()) return;
    for (const PoolProblem& problem : unmatched_pool_lines(site.pools, cluster.names))
        review.report("unknown-name", review.in_policy_file(problem.line), "{}", problem.text);
}

/// The TRES of a pool holds billed usage, and nothing else may count in it or read it.
void check_pool_tres(Review& review, const PoolSetting& pool) {
    const Cluster& cluster = review.cluster;
    const std::string tres = pool_tres_name(pool.name);
    const auto is_its = [&](const std::string& name) { return pool_carried_by(name) == pool.name; };
    const auto is_its_licence = [&](std::string_view name) {
        return is_its(fmt::format("license/{}", name));
    };
    const auto& seen = review.site.snapshot.licences;
    if (std::ranges::any_of(words_of(review.value("Licenses"), ",;:= "), is_its_licence) ||
        (seen && std::ranges::any_of(*seen, is_its_licence, &Licence::name))) {
        review.report("pool-tres-used", review.at("Licenses"),
                      "{} carries the usage of pool {}, so no job may ask for it; rename or remove "
                      "the licence",
                      tres, pool.name);
    }
    review.for_each_limits([&](const Limits& limits, const std::string& owner, const Origin& origin,
                               const Qos* qos) {
        for (const LimitKind& kind : limit_kinds()) {
            const auto* const member = std::get_if<TresLimits Limits::*>(&kind.member);
            if (member == nullptr ||
                std::ranges::none_of(limits.**member, is_its, &TresLimits::value_type::first))
                continue;
            review.report(
                "pool-tres-used", origin,
                "the {} of {} names {}, which no job asks for, so it does not limit pool {} and "
                "may stop the jobs of all; limit billing in a QOS of the pool's partitions instead",
                qos != nullptr ? kind.qos_name : kind.association_name, owner, tres, pool.name);
        }
    });
    const auto at =
        static_cast<std::size_t>(std::ranges::find_if(cluster.tres, is_its) - cluster.tres.begin());
    const auto check_weight = [&](const std::vector<double>& weights, const Origin& origin) {
        if (at >= weights.size() || weights[at] == 0) return;
        review.report("pool-tres-used", origin,
                      "no job asks for {}, so its weight has no effect; remove it", tres);
    };
    check_weight(review.settings.weights.tres, review.at("PriorityWeightTRES"));
    for (const Partition& partition : cluster.partitions)
        check_weight(partition.billing_weights, review.at(partition, "TRESBillingWeights"));
}

/// Such as physics_cpu and physics_gpu, or physics and physics-gpu.
void check_doubled_accounts(Review& review) {
    const Cluster& cluster = review.cluster;
    std::set<std::string> accounts;
    for (const AssociationName& name : cluster.names) accounts.insert(lower_case(name.account));
    std::vector<std::pair<Index, std::string>> doubled;
    for (Index at = 0; at < cluster.tree.size(); ++at) {
        const std::string name = lower_case(cluster.names[at].account);
        if (cluster.tree[at].is_user || !(name.ends_with("_gpu") || name.ends_with("-gpu")))
            continue;
        const std::string stem = name.substr(0, name.size() - 4);
        const std::string twin = name.substr(0, name.size() - 3) + "cpu";
        if (accounts.contains(twin)) {
            doubled.emplace_back(at, twin);
        } else if (accounts.contains(stem)) {
            doubled.emplace_back(at, stem);
        }
    }
    // One pair may well be two projects.
    if (doubled.size() < 2) return;
    const auto& [first, twin] = doubled.front();
    review.report(
        "doubled-accounts", review.at_association(first),
        "{} are kept twice, such as '{}' and '{}'; if that is only to keep GPU use out of "
        "CPU priority, one account each and PriorityParameters=pool=gpu:PARTITION do the same",
        counted(static_cast<double>(doubled.size()), "account"), twin,
        cluster.names[first].account);
}

}  // namespace

void check_pools(Review& review) {
    const Parameters& parameters = review.settings.parameters;
    if (parameters.policy == default_policy && review.may_weigh_fair_share())
        check_doubled_accounts(review);
    if (parameters.pools.empty()) return;
    try {
        check_pool_settings(review);
    } catch (const InputError& failure) {
        review.report("policy-file", review.in_policy_file(failure.line()), "{}", failure.cause());
    }
    for (const PoolSetting& pool : parameters.pools) check_pool_tres(review, pool);
}

}  // namespace fairway::lint
