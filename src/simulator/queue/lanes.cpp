// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/queue/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

namespace fairway::simulator {
namespace {

/// A sum of ten doubles is off by about 1e-15 of its largest part.
constexpr double rounding_error = 1e-13;

Lanes::Seniority seniority_of(const QueuePlace& place) {
    return {place.submitted, place.row};
}

}  // namespace

Lanes::Lanes(const Ranker& ranker, const Settings& settings, Time origin)
    : ranker_(ranker),
      settings_(settings),
      origin_(origin),
      rate_(settings.weights.age * age_factor({.accrue = from_epoch(1)}, settings, from_epoch(2))) {
}

Lanes::Age Lanes::age_of(Time accrue) const {
    if (accrue == no_time) return Age::not_accruing;
    return rate_ > 0 && age_factor({.accrue = accrue}, settings_, now_) < 1 ? Age::growing
                                                                            : Age::full;
}

void Lanes::begin_cycle(Time now) {
    ++cycle_;
    now_ = now;
    if (std::exchange(any_emptied_, false)) {
        std::erase_if(listed_, [](const Group* group) { return group->lanes.empty(); });
        std::erase_if(groups_, [](const auto& entry) { return entry.second.lanes.empty(); });
    }
    if (!settings_.flags.increase_only) return;
    for (Group* group : listed_) note_peak(*group);
}

void Lanes::note_peak(Group& group) const {
    // Age never falls, so a cycle with no lower factor gives every job no less.
    const double factor = ranker_.context(group.heads.front().lane->job).fair_share;
    while (!group.peaks.empty() && group.peaks.back().fair_share <= factor) group.peaks.pop_back();
    group.peaks.push_back({cycle_, now_, factor});
}

Score Lanes::score(const Member& member) const {
    Job& job = member.lane->job;
    job.accrue = member.accrue;
    return ranker_.score(job, now_);
}

const QueuePlace& Lanes::place(Index slot) {
    Member& member = members_[slot];
    const std::uint64_t scored = std::exchange(member.scored, cycle_);
    if (scored == cycle_) return member.place;
    std::uint32_t& priority = member.place.priority;
    if (settings_.flags.increase_only) {
        Job& job = member.lane->job;
        job.accrue = member.accrue;
        JobContext context = ranker_.context(job);
        const std::vector<Peak>& peaks = member.lane->group->peaks;
        for (auto peak = peaks.rbegin(); peak != peaks.rend() && peak->cycle > scored; ++peak) {
            context.fair_share = peak->fair_share;
            priority =
                std::max(priority, ranker_.ranking()->score(job, context, peak->time).priority);
        }
        return member.place;
    }
    const Member* const ahead = member.previous == no_index ? nullptr : &members_[member.previous];
    const bool ties = ahead != nullptr && ahead->scored == cycle_ &&
                      (ahead->accrue == member.accrue || member.lane->group->age != Age::growing);
    priority = ties ? ahead->place.priority : score(member).priority;
    return member.place;
}

QueuePlace Lanes::bound(Group& group, std::size_t at) {
    for (; group.settled <= at; ++group.settled) {
        Head& head = group.heads[group.settled];
        head.eldest = head.seniority;
        if (group.settled > 0)
            head.eldest = std::min(head.eldest, group.heads[group.settled - 1].eldest);
    }
    const Head& head = group.heads[at];
    Member& first = members_[head.lane->first];
    QueuePlace bound = first.place;
    std::tie(bound.submitted, bound.row) = head.eldest;
    bound.request = bound.slot = 0;
    // Under INCR_ONLY each job has a past of its own, so figures say nothing.
    bound.priority = highest_priority;
    if (settings_.flags.increase_only) return bound;

    const Score own = score(first);
    first.place.priority = own.priority;
    first.scored = cycle_;
    bound.priority = as_priority(own.terms.sum() + slack_);
    return bound;
}

void Lanes::add(std::vector<QueuePlace>& places, std::span<const LiveJob> jobs) {
    const auto order = [&](const QueuePlace& place) {
        const Time accrue = jobs[place.slot].job.accrue;
        return std::pair{age_of(accrue) == Age::growing ? accrue : no_time, seniority_of(place)};
    };
    std::sort(places.begin(), places.end(), [&](const QueuePlace& left, const QueuePlace& right) {
        return order(left) < order(right);
    });
    if (members_.size() < jobs.size()) members_.resize(jobs.size());
    for (const QueuePlace& place : places) add(place, jobs[place.slot]);
}

Lanes::Group& Lanes::group_for(const QueuePlace& place, const LiveJob& live) {
    const Job& job = live.job;
    const Age age = age_of(job.accrue);
    const auto [entry, is_new] = groups_.try_emplace(
        {job.association, job.user_id, job.partition, job.qos, static_cast<std::uintptr_t>(age),
         place.tier, place.expedited, place.reserved, live.leads,
         reinterpret_cast<std::uintptr_t>(live.limited.limits)});
    Group& group = entry->second;
    if (is_new) {
        group.partition = job.partition;
        group.age = age;
        listed_.push_back(&group);
    }
    return group;
}

bool Lanes::may_follow(const Member& member, const Lane& lane) {
    QueuePlace last = place(lane.last);
    if (last.priority < member.place.priority) return false;
    last.priority = member.place.priority;
    return last < member.place &&
           (lane.group->age != Age::growing || members_[lane.last].accrue <= member.accrue);
}

void Lanes::add(const QueuePlace& place, const LiveJob& live) {
    Group& group = group_for(place, live);
    Terms terms = ranker_.score(live.job, now_).terms;
    terms.age = terms.fair_share = 0;
    const double lateness =
        group.age == Age::growing ? rate_ * in_seconds(live.job.accrue - origin_) : 0;
    const double largest =
        std::max({std::abs(terms.sum()), std::abs(terms.tres), std::abs(terms.site),
                  std::abs(terms.nice), std::abs(lateness)});
    slack_ = std::max(
        slack_, rounding_error * (largest + settings_.weights.age + settings_.weights.fair_share));
    Member& member = members_[place.slot];
    member = {.place = place,
              .scored = cycle_,
              .accrue = live.job.accrue,
              .figure = terms.sum() - lateness};
    ++size_;
    if (group.age == Age::not_accruing) ++not_accruing_;
    if (group.age == Age::growing) growing_.emplace(member.accrue, place.slot);

    LimitDemands::Entry& demand = group.demands.add(live.limited);
    const LaneKey key{{terms.size, terms.tres, terms.site, terms.nice},
                      reinterpret_cast<std::uintptr_t>(&demand)};
    const auto [alike, end] = group.lanes.equal_range(key);
    const auto found =
        std::find_if(alike, end, [&](const auto& lane) { return may_follow(member, lane.second); });
    if (found == end) {
        const Lane lane{&group, key, live.job, &demand, place.slot, place.slot};
        member.lane = &group.lanes.emplace_hint(end, key, lane)->second;
        enter_head(*member.lane);
        return;
    }
    member.lane = &found->second;
    member.previous = std::exchange(member.lane->last, place.slot);
    members_[member.previous].next = place.slot;
}

std::vector<Lanes::Head>::iterator Lanes::seat(const Lane& lane) {
    Group& group = *lane.group;
    const Member& first = members_[lane.first];
    const Seniority seniority = seniority_of(first.place);
    const auto seat =
        std::partition_point(group.heads.begin(), group.heads.end(), [&](const Head& head) {
            return std::tie(head.figure, seniority) < std::tie(first.figure, head.seniority);
        });
    group.settled = std::min(group.settled, static_cast<std::size_t>(seat - group.heads.begin()));
    return seat;
}

void Lanes::enter_head(Lane& lane) {
    const Member& first = members_[lane.first];
    lane.group->heads.insert(
        seat(lane),
        {.figure = first.figure, .seniority = seniority_of(first.place), .lane = &lane});
}

void Lanes::remove(Index slot) {
    const Member member = members_[slot];
    Lane& lane = *std::exchange(members_[slot].lane, nullptr);
    Group& group = *lane.group;
    --size_;
    if (group.age == Age::not_accruing) --not_accruing_;
    group.demands.remove(*lane.demand);
    (member.next == no_index ? lane.last : members_[member.next].previous) = member.previous;
    if (member.previous != no_index) {
        members_[member.previous].next = member.next;
        return;
    }
    group.heads.erase(std::find_if(seat(lane), group.heads.end(),
                                   [&](const Head& head) { return head.lane == &lane; }));
    lane.first = member.next;
    if (lane.first != no_index) return enter_head(lane);
    group.lanes.erase(std::find_if(group.lanes.lower_bound(lane.key), group.lanes.end(),
                                   [&](const auto& entry) { return &entry.second == &lane; }));
    any_emptied_ = any_emptied_ || group.lanes.empty();
}

std::vector<Index> Lanes::come_of_age() {
    std::vector<Index> slots;
    for (; !growing_.empty() && age_of(growing_.top().first) == Age::full; growing_.pop()) {
        const auto [accrue, slot] = growing_.top();
        if (holds(slot) && members_[slot].accrue == accrue) slots.push_back(slot);
    }
    return slots;
}

std::vector<Index> Lanes::slots() const {
    std::vector<Index> slots;
    for (const Group* group : listed_) {
        for (const Head& head : group->heads) {
            for (Index slot = head.lane->first; slot != no_index; slot = members_[slot].next)
                slots.push_back(slot);
        }
    }
    return slots;
}

}  // namespace fairway::simulator
