// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/pool.hpp"

#include <algorithm>
#include <numbers>
#include <string>

#include "base/text.hpp"

namespace fairway::htcondor {

Submitter submitter_in(const Config& config, const Cluster& cluster, Index association,
                       Index group) {
    Submitter submitter{.association = association,
                        .group = group,
                        .factor = config.groups[group].factor.value_or(config.default_factor)};
    if (association == no_index) return submitter;
    submitter.real_priority =
        real_priority(cluster.tree[association].usage, cluster.settings.half_life);
    if (config.users.empty()) return submitter;
    // A line for one account overrides the user's line for all, key by key.
    const std::string user = lower_case(cluster.names[association].user);
    for (const auto& account : {std::string{}, lower_case(cluster.names[association].account)}) {
        const auto found = config.users.find({user, account});
        if (found == config.users.end()) continue;
        submitter.factor = found->second.factor.value_or(submitter.factor);
        submitter.floor = found->second.floor.value_or(submitter.floor);
        submitter.ceiling = found->second.ceiling.value_or(submitter.ceiling);
    }
    return submitter;
}

double real_priority(Usage usage, Seconds half_life) {
    const Seconds span = half_life > Seconds{0} ? half_life : std::chrono::days{1};
    return std::max(best_real_priority, usage * std::numbers::ln2 / in_seconds(span));
}

dry_run::Backlogs backlogs_of(std::span<const Job> jobs, dry_run::Blocked blocked) {
    return {jobs, blocked, [](const Job& job) {
                return dry_run::Appraisal{.cost = static_cast<double>(std::max(job.cpus, 1U)),
                                          .precedence = -static_cast<double>(job.nice)};
            }};
}

Pool survey(const Config& config, const Cluster& cluster, const dry_run::Backlogs& backlogs) {
    Pool pool{.size = pool_size(config, cluster)};
    pool.groups = assign_quotas(config, pool.size);
    pool.submitters.reserve(backlogs.owners().size());
    pool.group_of_association = groups_of_tree(config, cluster);
    for (const dry_run::Owner& owner : backlogs.owners()) {
        const Index group = pool.group_of(owner.association);
        Submitter submitter = submitter_in(config, cluster, owner.association, group);
        submitter.in_use = owner.running;
        submitter.demand = owner.running + owner.waiting;
        pool.groups[group].in_use += submitter.in_use;
        pool.groups[group].demand += submitter.demand;
        pool.submitters.push_back(submitter);
    }
    allocate(config, pool.groups);
    return pool;
}

}  // namespace fairway::htcondor
