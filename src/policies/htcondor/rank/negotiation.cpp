// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/negotiation.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "core/levels.hpp"
#include "engine/dry_run/tournament.hpp"

namespace fairway::htcondor {
namespace {

/// The state of a dry run. The first two are indexed like `Backlogs::owners`.
struct Holdings {
    std::span<const Submitter> submitters;
    /// CPUs of running jobs, and of the tasks dealt so far.
    std::vector<double> held;
    dry_run::Backlogs& backlogs;
};

/// Shares some CPUs among submitters, in inverse proportion to their effective priorities:
/// 1. those below their floors fill them;
/// 2. each, best first, fills its slice, and may overstep it with its first job;
/// 3. while some have run out of jobs, the whole pie is cut again among the others;
/// 4. the best takes the crumbs;
/// 5. beyond the pie, whoever would then hold the least for its priority goes next.
class Pie {
public:
    /// `members` are in order of effective priority, best first. `holdings` must outlive it.
    Pie(Holdings& holdings, std::vector<Index> members, double cpus)
        : holdings_(&holdings), members_(std::move(members)), cpus_(cpus) {
        for (const Index member : members_) held_ += holdings.held[member];
    }

    /// The submitter whose next job comes next; `no_index` once none has any.
    [[nodiscard]] Index next() {
        while (stage_ != Stage::beyond) {
            for (; turn_ < members_.size(); ++turn_, served_ = false) {
                if (may_take(members_[turn_])) return members_[turn_];
            }
            advance();
        }
        if (beyond_.empty()) return no_index;
        turn_ = beyond_.winner();
        return members_[turn_];
    }

    /// Deals that job, or else `skip` passes over it. Then `next` has to be asked again.
    double deal() {
        const Index member = members_[turn_];
        const double cpus = holdings_->backlogs.deal(member);
        holdings_->held[member] += cpus;
        held_ += cpus;
        served_ = true;
        if (stage_ == Stage::beyond) post(turn_);
        return cpus;
    }

    void skip() {
        holdings_->backlogs.skip(members_[turn_]);
        if (stage_ == Stage::beyond) post(turn_);
    }

private:
    enum class Stage : std::uint8_t { floors, first_spin, later_spin, crumbs, beyond };

    [[nodiscard]] bool may_take(Index submitter) const {
        if (holdings_->backlogs.empty(submitter)) return false;
        const Submitter& own = holdings_->submitters[submitter];
        const double held = holdings_->held[submitter];
        if (stage_ == Stage::floors) return held < own.floor;
        if (stage_ == Stage::crumbs) return held_ < cpus_;
        constexpr double rounding = 1e-9;
        const double room = slice_scale_ / own.effective_priority() - held;
        if (stage_ == Stage::first_spin && !served_) return room > rounding;
        return holdings_->backlogs.next_cost(submitter) <= room + rounding;
    }

    /// Every member has had its turn.
    void advance() {
        turn_ = 0;
        if (stage_ == Stage::floors) {
            stage_ = Stage::first_spin;
            return cut_slices();
        }
        const auto left =
            std::erase_if(members_, [&](Index one) { return holdings_->backlogs.empty(one); });
        if (stage_ == Stage::crumbs) {
            stage_ = Stage::beyond;
            beyond_ = dry_run::Tournament{members_.size()};
            for (Index seat = 0; seat < members_.size(); ++seat) post(seat);
            return;
        }
        // One submitter leaving in each spin would otherwise make the time quadratic.
        constexpr int spin_limit = 32;
        stage_ = left > 0 && ++spins_ < spin_limit ? Stage::later_spin : Stage::crumbs;
        cut_slices();
    }

    void cut_slices() {
        double weights = 0;
        for (const Index member : members_) {
            weights += 1 / holdings_->submitters[member].effective_priority();
        }
        slice_scale_ = fraction(cpus_, weights);
    }

    void post(Index seat) {
        const Index member = members_[seat];
        if (holdings_->backlogs.empty(member)) return beyond_.vacate(seat);
        beyond_.set(seat, (holdings_->held[member] + holdings_->backlogs.next_cost(member)) *
                              holdings_->submitters[member].effective_priority());
    }

    Holdings* holdings_;
    std::vector<Index> members_;
    double cpus_;
    double held_ = 0;
    Stage stage_ = Stage::floors;
    /// The member whose turn it is, and whether it has had a job in this turn.
    Index turn_ = 0;
    bool served_ = false;
    /// A member's slice, times its effective priority.
    double slice_scale_ = 0;
    int spins_ = 0;
    dry_run::Tournament beyond_;
};

class Negotiation {
public:
    Negotiation(const Config& config, const Pool& pool, dry_run::Backlogs& backlogs)
        : config_(config),
          pool_(pool),
          holdings_{pool.submitters, {}, backlogs},
          group_held_(config.groups.size()),
          subtree_held_(config.groups.size()) {
        holdings_.held.reserve(pool.submitters.size());
        for (const Submitter& submitter : pool.submitters)
            holdings_.held.push_back(submitter.in_use);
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
        std::ranges::sort(
            waiting, {}, [&](Index at) -> auto& { return config_.groups[at].name; });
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

    /// Whether quotas and ceilings leave the group a task. It passes over those that they stop.
    bool has_room(WaitingGroup& waiter) {
        const double room = room_under_quotas(waiter.group);
        return room >= 1 && next_that_fits(waiter.pie, room) != no_index;
    }

    void deal_by_group(Tier tier) {
        dry_run::Tournament order{waiting_groups_.size()};
        for (Index at = 0; at < waiting_groups_.size(); ++at) {
            if (const auto key = key_of(waiting_groups_[at], tier)) order.set(at, *key);
        }
        while (!order.empty() && !holdings_.backlogs.all_ranked()) {
            const Index at = order.winner();
            WaitingGroup& waiter = waiting_groups_[at];
            const bool deals = tier == Tier::capped || has_room(waiter);
            if (deals) hold(waiter.group, waiter.pie.deal());
            if (const auto key = deals ? key_of(waiter, tier) : std::nullopt) {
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
