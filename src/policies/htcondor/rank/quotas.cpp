// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cmath>
#include <functional>

#include "core/levels.hpp"
#include "policies/htcondor/rank/pool.hpp"

namespace fairway::htcondor {
namespace {

struct Claim {
    Index group = 0;
    double wanted = 0;
    double weight = 0;
    double granted = 0;
    /// Its own weight and those of the hungrier claims.
    double summed_weight = 0;
};

/// Shares `surplus` by weight, but gives none more than it wants. Returns what is left.
double share_by_weight(std::span<Claim> claims, double surplus) {
    std::ranges::sort(claims, std::greater{},
                      [](const Claim& one) { return one.wanted / one.weight; });
    // Summed from the hungriest, since subtracting would lose a small weight beside a large one.
    double sum = 0;
    for (Claim& claim : claims) claim.summed_weight = sum += claim.weight;
    std::for_each(claims.rbegin(), claims.rend(), [&](Claim& claim) {
        claim.granted = std::min(claim.wanted, surplus * (claim.weight / claim.summed_weight));
        surplus -= claim.granted;
    });
    return surplus;
}

/// Shares `amount` among a group's own jobs and its children, on equal terms, and so on down.
/// `unmet` is the demand left in each group and in those below it that surplus can reach.
void hand_down(const Config& config, std::span<GroupFigures> groups, std::span<double> unmet,
               Index group, double amount) {
    GroupFigures& own = groups[group];
    unmet[group] = std::max(unmet[group] - amount, 0.0);
    std::vector<Claim> claims;
    claims.reserve(config.groups[group].children.size() + 1);
    if (own.demand > own.allocation)
        claims.push_back({group, own.demand - own.allocation, own.quota});
    for (const Index child : config.groups[group].children) {
        if (!config.groups[child].accepts_surplus || !(unmet[child] > 0)) continue;
        claims.push_back({child, unmet[child], groups[child].subtree_quota});
    }
    const auto unweighted = std::partition(claims.begin(), claims.end(),
                                           [](const Claim& claim) { return claim.weight > 0; });
    std::for_each(unweighted, claims.end(), [](Claim& claim) { claim.weight = 1; });
    amount = share_by_weight({claims.begin(), unweighted}, amount);
    share_by_weight({unweighted, claims.end()}, amount);
    for (const Claim& claim : claims) {
        if (claim.group == group) {
            own.allocation += claim.granted;
        } else if (claim.granted > 0) {
            hand_down(config, groups, unmet, claim.group, claim.granted);
        }
    }
}

}  // namespace

double pool_size(const Config& config, const Cluster& cluster) {
    return config.pool_size.value_or(cluster.capacity.usable_cpus);
}

std::vector<GroupFigures> assign_quotas(const Config& config, double cpus) {
    std::vector<GroupFigures> figures(config.groups.size());
    figures[0].subtree_quota = cpus;
    for (Index at = 0; at < figures.size(); ++at) {
        const double whole = figures[at].subtree_quota;
        if (!(whole > 0)) continue;
        double fixed = 0;
        double fractions = 0;
        for (const Index child : config.groups[at].children) {
            (config.groups[child].is_static ? fixed : fractions) += config.groups[child].quota;
        }
        const double fixed_given = config.oversubscription ? fixed : std::min(fixed, whole);
        const double per_fraction = std::max(whole - fixed_given, 0.0) / std::max(fractions, 1.0);
        for (const Index child : config.groups[at].children) {
            const Group& group = config.groups[child];
            figures[child].subtree_quota =
                group.quota * (group.is_static ? fraction(fixed_given, fixed) : per_fraction);
        }
        // Under oversubscription a group also keeps what it gives its children, as in HTCondor.
        const double left = whole - fixed_given - per_fraction * fractions;
        constexpr double rounding = 1e-12;
        figures[at].quota = left > whole * rounding ? left : 0;
        if (config.oversubscription && at != 0) figures[at].quota = whole;
    }
    return figures;
}

void allocate(const Config& config, std::span<GroupFigures> groups) {
    std::vector<double> surplus(groups.size());
    std::vector<double> unmet(groups.size());
    // Children come first, so siblings are served before cousins.
    for (auto at = static_cast<Index>(groups.size()); at-- > 0;) {
        GroupFigures& group = groups[at];
        group.allocation = std::min(group.demand, group.quota);
        unmet[at] += group.demand - group.allocation;
        const double spare = surplus[at] + group.quota - group.allocation;
        const double given = std::min(spare, unmet[at]);
        if (given > 0) hand_down(config, groups, unmet, at, given);
        const Index parent = config.groups[at].parent;
        if (parent == no_index) continue;
        surplus[parent] += spare - given;
        if (config.groups[at].accepts_surplus) unmet[parent] += unmet[at];
    }
}

double whole_cpus(double cpus) {
    constexpr double rounding = 1e-6;
    return std::floor(cpus + rounding);
}

}  // namespace fairway::htcondor
