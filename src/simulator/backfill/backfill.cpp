// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/backfill/backfill.hpp"

#include <algorithm>
#include <utility>

namespace fairway::simulator {

Backfill::Backfill(const Scenario& scenario, SchedulerState& state)
    : scenario_(scenario),
      settings_(scenario.scheduler),
      state_(state),
      walk_(state),
      booker_(scenario, state),
      users_(settings_.bf_max_job_user),
      associations_(settings_.bf_max_job_assoc),
      partitions_(settings_.bf_max_job_part),
      users_in_partitions_(settings_.bf_max_job_user_part),
      has_counts_(settings_.bf_max_job_user > 0 || settings_.bf_max_job_assoc > 0 ||
                  settings_.bf_max_job_part > 0 || settings_.bf_max_job_user_part > 0) {}

bool Backfill::TestCount::spent(std::uint64_t who, std::uint64_t pass) {
    if (most_ == 0) return false;
    auto& [counted_in, count] = counts_[who];
    if (std::exchange(counted_in, pass) != pass) count = 0;
    last_ = &count;
    return count >= most_;
}

bool Backfill::within_counts(const QueuePlace& place) {
    if (!has_counts_) return true;
    const Job& job = state_.jobs[place.slot].job;
    if (partitions_.spent(job.partition, pass_)) {
        walk_.pass_over(Kin::partition);
        return false;
    }
    if (users_.spent(job.user_id, pass_) || associations_.spent(job.association, pass_) ||
        users_in_partitions_.spent(std::uint64_t{job.user_id} << 32U | job.partition, pass_)) {
        walk_.pass_over(Kin::owner);
        return false;
    }
    for (TestCount* count : {&partitions_, &users_, &associations_, &users_in_partitions_}) {
        count->spend();
    }
    return true;
}

inline Backfill::Refusals& Backfill::refusals_of(const QueuePlace& place) {
    if (place.request >= refusals_.size()) refusals_.resize(place.request + 1);
    Refusals& refusals = refusals_[place.request];
    std::pair standing{no_index, no_index};
    if (place.reserved || state_.preemption.enabled()) {
        const LiveJob& live = state_.jobs[place.slot];
        standing = {live.reservation, state_.preemption.class_of(live.job)};
    }
    if (refusals.pass != pass_ || refusals.standing != standing) refusals = {pass_, standing};
    return refusals;
}

inline bool Backfill::could_start(const QueuePlace& place) {
    Tick& refused = refusals_of(place).start;
    if (place.length >= refused) return false;
    if (state_.has_licences(place, place.length) &&
        state_.fits(place, booker_.closing(), place.length)) {
        return true;
    }
    refused = place.length;
    return false;
}

bool Backfill::reserve_next() {
    const QueuePlace& ahead = owed_[planned_++];
    Tick& refused = refusals_of(ahead).reservation;
    if (ahead.length >= refused) return false;
    const Index partition = state_.shape_of(ahead).partition;
    const std::uint32_t most = settings_.bf_job_part_count_reserve;
    if ((most > 0 && reserved_in_[partition] >= most) ||
        (settings_.bf_one_resv_per_job && std::ranges::count(reserved_for_, ahead.row) > 0)) {
        return false;
    }
    if (!booker_.reserve(ahead)) {
        refused = ahead.length;
        return false;
    }
    ++reserved_in_[partition];
    if (settings_.bf_one_resv_per_job) reserved_for_.push_back(ahead.row);
    return true;
}

bool Backfill::survives_reservations(const QueuePlace& place) {
    while (planned_ < owed_.size()) {
        if (reserve_next() && !could_start(place)) return false;
    }
    return true;
}

QueuePlace Backfill::as_tried(QueuePlace place) const {
    const LiveJob& live = state_.jobs[place.slot];
    if (live.least_length > 0) place.length = std::min(place.length, live.least_length);
    // A job that can be preempted for those ahead of it is let into the shortest gap.
    constexpr Tick minute = 60;
    if (state_.preemption.enabled() && scenario_.site.cluster.qos[live.job.qos].no_reserve) {
        place.length = std::min(place.length, minute);
    }
    return place;
}

inline bool Backfill::is_owed_room(const QueuePlace& place) const {
    if (state_.has_special_jobs || place.reserved) {
        const LiveJob& live = state_.jobs[place.slot];
        if (live.is_drawn_in || scenario_.site.cluster.qos[live.job.qos].no_reserve) return false;
    }
    return state_.holds_its_place(place);
}

void Backfill::try_components(const LiveJob& live) {
    if (std::ranges::count(tried_hets_, live.het) > 0) return;
    tried_hets_.push_back(live.het);
    std::vector<QueuePlace> parts;
    for (const Index slot : state_.components_of(live)) {
        const QueuePlace& part = parts.emplace_back(state_.place_of(slot));
        if (!state_.considers(part) || !state_.allowed(part) ||
            !state_.has_licences(part, part.length)) {
            return;
        }
    }
    while (planned_ < owed_.size()) reserve_next();
    booker_.start_or_reserve_together(parts);
}

inline Backfill::Next Backfill::try_to_start(const QueuePlace& place, std::uint32_t& booked) {
    if (could_start(place) && survives_reservations(place)) {
        if (!state_.start(place, booker_.closing(), place.length)) {
            booker_.reserve_for_preemptor(place);
            return Next::place;
        }
        if (++started_ == settings_.bf_max_job_start || state_.is_full()) return Next::stop;
        return state_.jobs[place.slot].waits ? Next::task : Next::place;
    }
    if (!is_owed_room(place)) return Next::place;
    owed_.push_back(place);
    const bool has_more =
        state_.has_special_jobs &&
        ++booked < std::min(state_.pending_tasks(place), settings_.bf_max_job_array_resv);
    return has_more ? Next::task : Next::place;
}

inline Backfill::Next Backfill::visit(const QueuePlace& place, std::uint32_t& booked) {
    if (!state_.considers(place)) return Next::place;
    if (!state_.allowed(place)) {
        walk_.pass_over(Kin::limited);
        return Next::place;
    }
    if (!within_counts(place)) return Next::place;
    // Without bf_licenses, Slurm keeps nothing for a job that lacks a licence.
    if (!settings_.bf_licenses && !state_.has_licences(place, place.length)) return Next::place;

    Next next = Next::place;
    if (!state_.has_special_jobs) {
        next = try_to_start(place, booked);
    } else if (const LiveJob& live = state_.jobs[place.slot]; live.het != no_index) {
        try_components(live);
    } else {
        next = try_to_start(as_tried(place), booked);
    }
    // A try in a magnetic reservation is not counted, since the job has another place.
    if (place.reserved && state_.jobs[place.slot].is_drawn_in) return next;
    return ++tested_ == settings_.bf_max_job_test ? Next::stop : next;
}

void Backfill::pass() {
    if (state_.waiting() == 0 || state_.is_full()) return;
    ++pass_;
    booker_.begin();
    owed_.clear();
    planned_ = 0;
    reserved_in_.assign(scenario_.partitions.size(), 0);
    reserved_for_.clear();
    tried_hets_.clear();
    tested_ = started_ = 0;

    walk_.run([&](const QueuePlace& place) {
        std::uint32_t booked = 0;
        Next next = Next::task;
        while (next == Next::task) next = visit(place, booked);
        return next == Next::place;
    });
    state_.licences.forget_plans();
}

}  // namespace fairway::simulator
