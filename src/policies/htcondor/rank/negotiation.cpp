// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/negotiation.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>

#include "policies/htcondor/rank/pie.hpp"

namespace fairway::htcondor {
namespace {

class Negotiation {
public:
    Negotiation(const Config& config, const Pool& pool, dry_run::Backlogs& backlogs)
        : config_(config),
          pool_(pool),
          holdings_{pool.submitters, {}, backlogs},
          subtree_held_(config.groups.size()) {
        holdings_.held.reserve(pool.submitters.size());
        for (const Submitter& submitter : pool.submitters)
            holdings_.held.push_back(submitter.in_use);
        group_held_.resize(config.groups.size());
        for (Index group = 0; group < config.groups.size(); ++group)
            hold(group, pool.groups[group].in_use);
        sort_submitters();
    }

    TierEnds run() {
        dry_run::Backlogs& backlogs = holdings_.backlogs;
        TierEnds ends{};
        line_up_groups();
        deal_by_group(Tier::allocation);
        ends[0] = backlogs.ranked();
        if (config_.groups[0].autoregroup) deal_regrouped();
        ends[1] = backlogs.ranked();
        deal_by_group(Tier::overflow);
        ends[2] = backlogs.ranked();
        if (backlogs.all_ranked()) return ends;
        for (const Index submitter : best_first_) backlogs.rewind(submitter);
        line_up_groups();
        deal_by_group(Tier::capped);
        return ends;
    }

private:
    struct WaitingGroup {
        Index group;
        Pie pie;
    };

    /// Among equals, the one that holds less and then the one that has waited longer.
    void sort_submitters() {
        std::vector<std::tuple<double, double, std::uint32_t, Index, Index>> keys;
        keys.reserve(pool_.submitters.size());
        for (Index at = 0; at < pool_.submitters.size(); ++at) {
            const Submitter& one = pool_.submitters[at];
            keys.emplace_back(one.effective_priority(), one.in_use,
                              holdings_.backlogs.owners()[at].oldest_job, one.association, at);
        }
        std::sort(keys.begin(), keys.end());
        best_first_.reserve(keys.size());
        for (const auto& key : keys) best_first_.push_back(std::get<4>(key));
    }

    /// A fresh pie for each group that has jobs waiting. Ties between groups go by name.
    void line_up_groups() {
        std::vector<std::vector<Index>> members(config_.groups.size());
        for (const Index one : best_first_) members[pool_.submitters[one].group].push_back(one);
        std::vector<Index> waiting;
        for (Index group = 0; group < members.size(); ++group) {
            if (pool_.groups[group].demand > pool_.groups[group].in_use) waiting.push_back(group);
        }
        std::sort(waiting.begin(), waiting.end(), [&](Index a, Index b) {
            return config_.groups[a].name < config_.groups[b].name;
        });
        waiting_groups_.clear();
        waiting_groups_.reserve(waiting.size());
        for (const Index group : waiting) {
            const GroupFigures& figures = pool_.groups[group];
            const double limit = whole_cpus(std::max(figures.allocation, figures.quota));
            waiting_groups_.push_back(
                {group, {holdings_, std::move(members[group]), std::min(limit, pool_.size)}});
        }
    }

    void hold(Index group, double cpus) {
        group_held_[group] += cpus;
        for (; group != 0; group = config_.groups[group].parent) subtree_held_[group] += cpus;
    }

    /// The CPUs left under the group, and those above it, that accept no surplus.
    [[nodiscard]] double room_under_quotas(Index group) const {
        double room = std::numeric_limits<double>::infinity();
        for (; group != 0; group = config_.groups[group].parent) {
            if (config_.groups[group].accepts_surplus) continue;
            room = std::min(room,
                            whole_cpus(pool_.groups[group].subtree_quota) - subtree_held_[group]);
        }
        return room;
    }

    /// The next submitter of `pie`, passing over jobs wider than `room` or than a ceiling allows.
    Index next_that_fits(Pie& pie, double room) {
        for (;; pie.skip()) {
            const Index next = pie.next();
            if (next == no_index) return next;
            const double allowed = pool_.submitters[next].ceiling - holdings_.held[next];
            if (holdings_.backlogs.next_cost(next) <= std::min(room, allowed)) return next;
        }
    }

    /// Where a group stands in `tier`; empty if it has nothing more to deal there.
    std::optional<double> key_of(WaitingGroup& waiter, Tier tier) {
        const Group& group = config_.groups[waiter.group];
        const GroupFigures& figures = pool_.groups[waiter.group];
        const double held = group_held_[waiter.group];
        if (tier == Tier::allocation) {
            const bool goes_last = waiter.group == 0 && group.autoregroup;
            if (goes_last || held >= whole_cpus(figures.allocation)) return std::nullopt;
            return group.sort.sort_key({figures.quota, held, figures.allocation});
        }
        if (tier == Tier::overflow && (group.autoregroup || !group.accepts_surplus))
            return std::nullopt;
        const Index next = waiter.pie.next();
        if (next == no_index) return std::nullopt;
        // Groups with no allocation come after all others, and take turns.
        constexpr double least_allocation = 1e-30;
        return (held + holdings_.backlogs.next_cost(next)) /
               std::max(figures.allocation, least_allocation);
    }

    /// Deals one task of the group, unless limits leave it none.
    bool deal_one(WaitingGroup& waiter, Tier tier) {
        if (tier == Tier::capped) {
            hold(waiter.group, waiter.pie.deal());
            return true;
        }
        const double room = room_under_quotas(waiter.group);
        if (room < 1 || next_that_fits(waiter.pie, room) == no_index) return false;
        hold(waiter.group, waiter.pie.deal());
        return true;
    }

    void deal_by_group(Tier tier) {
        dry_run::Tournament order{waiting_groups_.size()};
        for (Index at = 0; at < waiting_groups_.size(); ++at) {
            if (const auto key = key_of(waiting_groups_[at], tier)) order.set(at, *key);
        }
        while (!order.empty() && !holdings_.backlogs.all_ranked()) {
            const Index at = order.winner();
            const auto key = deal_one(waiting_groups_[at], tier) ? key_of(waiting_groups_[at], tier)
                                                                 : std::nullopt;
            if (key) {
                order.set(at, *key);
            } else {
                order.vacate(at);
            }
        }
    }

    /// The root's pie is the whole pool, and no quota applies.
    void deal_regrouped() {
        std::vector<Index> members;
        for (const Index one : best_first_) {
            if (!config_.groups[pool_.submitters[one].group].autoregroup) continue;
            holdings_.backlogs.rewind(one);
            members.push_back(one);
        }
        Pie pie{holdings_, std::move(members), pool_.size};
        while (!holdings_.backlogs.all_ranked()) {
            const Index next = next_that_fits(pie, std::numeric_limits<double>::infinity());
            if (next == no_index) return;
            hold(pool_.submitters[next].group, pie.deal());
        }
    }

    const Config& config_;
    const Pool& pool_;
    Holdings holdings_;
    /// Like `Holdings::held`, by group.
    std::vector<double> group_held_;
    std::vector<double> subtree_held_;
    std::vector<Index> best_first_;
    std::vector<WaitingGroup> waiting_groups_;
};

}  // namespace

TierEnds negotiate(const Config& config, const Pool& pool, dry_run::Backlogs& backlogs) {
    if (backlogs.all_ranked()) return {};
    return Negotiation{config, pool, backlogs}.run();
}

}  // namespace fairway::htcondor
