// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/quotas.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/levels.hpp"

namespace fairway::htcondor {
namespace {

struct Claim {
    Index group = 0;
    double wanted = 0;
    double weight = 0;
    double granted = 0;
};

/// Shares `surplus` by weight, but gives none more than it wants. Returns what is left.
double share_by_weight(std::span<Claim> claims, double surplus) {
    std::sort(claims.begin(), claims.end(), [](const Claim& a, const Claim& b) {
        return a.wanted / a.weight > b.wanted / b.weight;
    });
    // Summed from the hungriest, since subtracting would lose a small weight beside a large one.
    std::vector<double> weights;
    weights.reserve(claims.size());
    for (const Claim& claim : claims) {
        weights.push_back(claim.weight + (weights.empty() ? 0 : weights.back()));
    }
    for (std::size_t at = claims.size(); at-- > 0;) {
        claims[at].granted =
            std::min(claims[at].wanted, surplus * (claims[at].weight / weights[at]));
        surplus -= claims[at].granted;
    }
    return surplus;
}

class SurplusAllocation {
public:
    SurplusAllocation(const Config& config, std::span<GroupFigures> groups)
        : config_(config), groups_(groups), unmet_(groups.size()) {}

    /// Children come first, so siblings are served before cousins.
    void run() {
        std::vector<double> surplus(groups_.size());
        for (auto at = static_cast<Index>(groups_.size()); at-- > 0;) {
            GroupFigures& group = groups_[at];
            group.allocation = std::min(group.demand, group.quota);
            unmet_[at] += group.demand - group.allocation;
            const double left = hand_down(at, surplus[at] + group.quota - group.allocation);
            const Index parent = config_.groups[at].parent;
            if (parent == no_index) continue;
            surplus[parent] += left;
            if (config_.groups[at].accepts_surplus) unmet_[parent] += unmet_[at];
        }
    }

private:
    double hand_down(Index top, double surplus) {
        const double given = std::min(surplus, unmet_[top]);
        if (given > 0) grants_.emplace_back(top, given);
        while (!grants_.empty()) {
            const auto [group, amount] = grants_.back();
            grants_.pop_back();
            divide(group, amount);
        }
        return surplus - given;
    }

    /// A group's own jobs claim on equal terms with its children.
    void divide(Index group, double amount) {
        GroupFigures& own = groups_[group];
        unmet_[group] = std::max(unmet_[group] - amount, 0.0);
        claims_.clear();
        if (own.demand > own.allocation)
            claims_.push_back({group, own.demand - own.allocation, own.quota});
        for (const Index child : config_.groups[group].children) {
            if (!config_.groups[child].accepts_surplus || !(unmet_[child] > 0)) continue;
            claims_.push_back({child, unmet_[child], groups_[child].subtree_quota});
        }
        const auto unweighted = std::partition(claims_.begin(), claims_.end(),
                                               [](const Claim& claim) { return claim.weight > 0; });
        std::for_each(unweighted, claims_.end(), [](Claim& claim) { claim.weight = 1; });
        amount = share_by_weight({claims_.begin(), unweighted}, amount);
        share_by_weight({unweighted, claims_.end()}, amount);
        for (const Claim& claim : claims_) {
            if (claim.group == group) {
                own.allocation += claim.granted;
            } else if (claim.granted > 0) {
                grants_.emplace_back(claim.group, claim.granted);
            }
        }
    }

    const Config& config_;
    std::span<GroupFigures> groups_;
    /// Of a group, and of those below it that surplus can reach.
    std::vector<double> unmet_;
    std::vector<std::pair<Index, double>> grants_;
    std::vector<Claim> claims_;
};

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
    SurplusAllocation{config, groups}.run();
}

double whole_cpus(double cpus) {
    constexpr double rounding = 1e-6;
    return std::floor(cpus + rounding);
}

}  // namespace fairway::htcondor
