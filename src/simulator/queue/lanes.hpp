// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Where a priority is a plain sum of factors, most of a queue's order outlasts a cycle.
//
// - The jobs of a `Group` have one fair-share factor and gain age at one rate, so the gaps between
//   their sums never change. Only the cut to a whole number, with ties going by submission, can
//   swap two that are less than 1 apart.
// - The jobs of a `Lane` differ in nothing but age, and never swap.
//
// So a cycle need score no job, and `LaneMerge` scores little more than the places that are read.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <queue>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/cycle.hpp"
#include "simulator/live_job.hpp"
#include "simulator/numbers_hash.hpp"
#include "simulator/queue/limit_demands.hpp"
#include "simulator/queue/place.hpp"

namespace fairway::simulator {

class Lanes {
public:
    struct Group;
    /// The terms that differ within a group, other than age, and what limits read.
    using LaneKey = std::pair<std::array<double, 4>, std::uintptr_t>;
    /// `QueuePlace::submitted` and `row`.
    using Seniority = std::pair<Tick, Index>;

    struct Lane {
        Group* group = nullptr;
        LaneKey key;
        /// Scores as any of its jobs does, given that job's accrue time.
        Job job;
        LimitDemands::Entry* demand = nullptr;
        /// Slots.
        Index first = no_index;
        Index last = no_index;
        /// The last walk that passed it over.
        std::uint64_t passed = 0;
    };

    /// A lane, by its first job.
    struct Head {
        double figure = 0;
        Seniority seniority;
        /// The least of its own and those of all lower heads.
        Seniority eldest;
        Lane* lane = nullptr;
    };

    /// A cycle whose fair-share factor has not been reached since.
    struct Peak {
        std::uint64_t cycle = 0;
        Time time;
        double fair_share = 0;
    };

    enum class Age : std::uint8_t { not_accruing, growing, full };

    struct Group {
        Index partition = no_index;
        Age age = Age::full;
        /// Jobs that are alike, but did not begin to age in the order of submission, need several.
        std::multimap<LaneKey, Lane> lanes;
        /// The highest comes last. `eldest` holds for the first `settled` of them.
        std::vector<Head> heads;
        std::size_t settled = 0;
        LimitDemands demands;
        /// Under INCR_ONLY, from the oldest on.
        std::vector<Peak> peaks;
        std::uint64_t passed = 0;
    };

    struct Member {
        /// Its priority is that of the cycle `scored`.
        QueuePlace place;
        std::uint64_t scored = 0;
        Lane* lane = nullptr;
        Index previous = no_index;
        Index next = no_index;
        Time accrue = no_time;
        /// Its sum of terms, less an amount that is the same for all of its group.
        double figure = 0;
    };

    /// Both must outlive it. The policy must add factors, and not read the queue.
    Lanes(const Ranker& ranker, const Settings& settings, Time origin);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool holds(Index slot) const {
        return slot < members_.size() && members_[slot].lane != nullptr;
    }
    [[nodiscard]] const Member& operator[](Index slot) const { return members_[slot]; }
    [[nodiscard]] bool any_not_accruing() const { return not_accruing_ > 0; }
    [[nodiscard]] std::span<Group* const> groups() const { return listed_; }

    /// Tells it that the ranker has a new ranking.
    void begin_cycle(Time now);

    /// For places with this cycle's priorities, whose accrue times are not in the future.
    void add(std::vector<QueuePlace>& places, std::span<const LiveJob> jobs);
    void remove(Index slot);

    /// The slots of the jobs whose age has stopped growing. They must be removed or added anew.
    [[nodiscard]] std::vector<Index> come_of_age();
    [[nodiscard]] std::vector<Index> slots() const;

    /// With this cycle's priority.
    [[nodiscard]] const QueuePlace& place(Index slot);

    /// A place that no job precedes, of that of `group.heads[at]` and all lower lanes.
    [[nodiscard]] QueuePlace bound(Group& group, std::size_t at);

private:
    using GroupKey = std::array<std::uintptr_t, 10>;
    using Accrual = std::pair<Time, Index>;

    [[nodiscard]] Age age_of(Time accrue) const;
    [[nodiscard]] Score score(const Member& member) const;
    void add(const QueuePlace& place, const LiveJob& live);
    [[nodiscard]] Group& group_for(const QueuePlace& place, const LiveJob& live);
    [[nodiscard]] bool may_follow(const Member& member, const Lane& lane);
    /// Where the head of `lane` is, or belongs, among its group's.
    [[nodiscard]] std::vector<Head>::iterator seat(const Lane& lane);
    void enter_head(Lane& lane);
    void note_peak(Group& group) const;

    const Ranker& ranker_;
    const Settings& settings_;
    Time origin_;
    /// What a second of age adds to a sum.
    double rate_;
    /// More than rounding can make the gap between two sums differ from that of their figures.
    double slack_ = 0;
    std::uint64_t cycle_ = 0;
    Time now_ = no_time;
    std::unordered_map<GroupKey, Group, NumbersHash> groups_;
    std::vector<Group*> listed_;
    bool any_emptied_ = false;
    /// By slot.
    std::vector<Member> members_;
    std::size_t size_ = 0;
    std::size_t not_accruing_ = 0;
    /// The jobs whose age grows, oldest first, among some that have gone.
    std::priority_queue<Accrual, std::vector<Accrual>, std::greater<>> growing_;
};

}  // namespace fairway::simulator
