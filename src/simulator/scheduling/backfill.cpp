// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scheduling/backfill.hpp"

#include <algorithm>

namespace fairway::simulator {

Backfill::Backfill(const Scenario& scenario, const Workload& workload, SchedulerState& state)
    : settings_(scenario.scheduler),
      state_(state),
      plan_(scenario.nodes.size(), settings_, state.time_at(0)),
      users_(settings_.bf_max_job_user),
      associations_(settings_.bf_max_job_assoc),
      partitions_(settings_.bf_max_job_part),
      has_counts_(settings_.bf_max_job_user > 0 || settings_.bf_max_job_assoc > 0 ||
                  settings_.bf_max_job_part > 0),
      refusals_(workload.requests.size()) {}

void Backfill::TestCount::spend(Index who) {
    if (most_ == 0) return;
    if (who >= counts_.size()) counts_.resize(who + 1);
    ++counts_[who];
}

bool Backfill::within_counts(const QueuePlace& place) {
    if (!has_counts_) return true;
    const Job& job = state_.jobs[place.slot].job;
    if (users_.spent(job.user_id) || associations_.spent(job.association) ||
        partitions_.spent(job.partition)) {
        return false;
    }
    users_.spend(job.user_id);
    associations_.spend(job.association);
    partitions_.spend(job.partition);
    return true;
}

Backfill::Refusals& Backfill::refusals_of(const QueuePlace& place) {
    Refusals& refusals = refusals_[place.request];
    if (refusals.pass != pass_) refusals = {.pass = pass_};
    return refusals;
}

bool Backfill::could_start(const QueuePlace& place) {
    Tick& refused = refusals_of(place).start;
    if (place.length >= refused) return false;
    if (state_.fits(place, plan_.closing())) return true;
    refused = place.length;
    return false;
}

bool Backfill::reserve(const QueuePlace& place) {
    NodePool& pool = state_.pool;
    const Shape& shape = state_.shape_of(place);
    const std::span<const Tick> ready = pool.ready_times(shape);
    Tick start = plan_.earliest(ready, shape.nodes, place.length, state_.now);
    if (start == never) return false;
    std::span<const Index> open = plan_.open_at(start);
    // If it waits for a running job, and not only for other reservations.
    if (std::count_if(open.begin(), open.end(), [&](Index node) { return ready[node] < start; }) <
        shape.nodes) {
        if (const Tick later = pool.noticed(start, shape, plan_.closing()); later > start) {
            start = plan_.earliest(ready, shape.nodes, place.length, later);
            if (start == never) return false;
            open = plan_.open_at(start);
        }
    }
    plan_.reserve(pool.choose(open, shape.nodes, start), start, place.length);
    return true;
}

bool Backfill::survives_reservations(const QueuePlace& place) {
    while (planned_ < owed_.size()) {
        const QueuePlace& ahead = *owed_[planned_++];
        Tick& refused = refusals_of(ahead).reservation;
        if (ahead.length >= refused) continue;
        if (!reserve(ahead)) {
            refused = ahead.length;
        } else if (!could_start(place)) {
            return false;
        }
    }
    return true;
}

void Backfill::pass() {
    ++pass_;
    plan_.begin(state_.now);
    owed_.clear();
    planned_ = 0;
    users_.clear();
    associations_.clear();
    partitions_.clear();

    std::uint32_t tested = 0;
    std::uint32_t started = 0;
    for (QueuePlace& place : state_.queue) {
        if (state_.pool.free_cpus() == 0) break;
        if (!state_.allowed(place) || !within_counts(place)) continue;
        if (could_start(place) && survives_reservations(place)) {
            state_.start(place, plan_.closing());
            if (++started == settings_.bf_max_job_start) break;
        } else if (state_.holds_its_place(place)) {
            owed_.push_back(&place);
        }
        if (++tested == settings_.bf_max_job_test) break;
    }
}

}  // namespace fairway::simulator
