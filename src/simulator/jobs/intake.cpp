// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/jobs/intake.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "rules/time_limit.hpp"

namespace fairway::simulator {

Time origin_of(const Trace& trace) {
    if (trace.resumed_at != no_time) return trace.resumed_at;
    Time origin = Time::max();
    for (const TraceJob& job : trace.jobs) {
        const bool depends = !trace.requirements[job.requirements].dependency.empty();
        origin = std::min(origin, depends ? job.submit : job.eligible);
    }
    return origin;
}

Intake::Intake(const Trace& trace, const Scenario& scenario, JobMaker& maker, SchedulerState& state,
               const Priorities& priorities, Witness& witness)
    : trace_(trace),
      scenario_(scenario),
      maker_(maker),
      state_(state),
      priorities_(priorities),
      witness_(witness),
      prerequisites_(trace),
      throttles_(trace),
      cancels_hopeless_(std::ranges::any_of(
          std::array{"DependencyParameters", "SchedulerParameters"},
          [&](const char* key) {
              return lower_case(scenario.site.setting(key)).find("kill_invalid_depend") !=
                     std::string::npos;
          })),
      fates_(trace.jobs.size()) {
    arrivals_.reserve(trace.jobs.size());
    std::vector<Index> suspended;
    for (Index row = 0; row < trace.jobs.size(); ++row) {
        const CarriedJob* const was = maker.carried(row);
        if (was == nullptr || was->start == no_time) {
            arrivals_.push_back(row);
        } else if (was->suspended) {
            suspended.push_back(row);
        } else {
            resume(row);
        }
    }
    for (const Index row : suspended) resume(row);
    if (trace.resumed_at != no_time) maker.hold_unseen_load();
    const auto arrival = [&](Index row) { return arrival_of(row); };
    if (!std::ranges::is_sorted(arrivals_, {}, arrival))
        std::ranges::stable_sort(arrivals_, {}, arrival);
    if (!arrivals_.empty()) next_arrival_ = tick_at(arrival_of(arrivals_.front()));
}

void Intake::resume(Index row) {
    maker_.resume(row);
    fates_[row] = Fate::started;
    if (Throttle* const throttle = throttles_.of(row)) --throttle->room;
}

/// The recorded eligible time stands in for whatever the replay cannot work out for itself.
Time Intake::arrival_of(Index row) {
    const TraceJob& job = trace_.jobs[row];
    if (job.carried != no_index) return trace_.resumed_at;
    Time arrival = job.eligible;
    if (const Throttle* const throttle = throttles_.of(row))
        arrival = std::max(throttle->eligible, job.submit);
    if (prerequisites_.concerns(row) && !prerequisites_.names_unseen(row)) arrival = job.submit;
    return std::max(arrival, state_.time_at(0));
}

Tick Intake::tick_at(Time time) const {
    if (time == Time::max()) return never;
    return ticks(std::clamp(time - state_.time_at(0), Seconds{state_.now}, longest_replay));
}

Tick Intake::next_event() const {
    if (!prerequisites_.decided.empty()) return state_.now + 1;
    Time next = prerequisites_.next_delay();
    if (!beginning_.empty()) next = std::min(next, beginning_.begin()->first);
    if (!deadlines_.empty()) next = std::min(next, deadlines_.begin()->first);
    return std::min(next_arrival_, tick_at(next));
}

bool Intake::admit() {
    if (std::exchange(has_room_to_submit_, false)) submit_again();
    if (!has_news() && next_event() > state_.now) return false;
    for (const auto& [throttle, by] : std::exchange(opened_, {})) open_throttle(*throttle, by);
    while (next_arrival_ == state_.now) {
        arrive(arrivals_[arrived_++]);
        next_arrival_ =
            arrived_ == arrivals_.size() ? never : tick_at(arrival_of(arrivals_[arrived_]));
    }
    while (!deadlines_.empty() && deadlines_.begin()->first <= now())
        expire(deadlines_.extract(deadlines_.begin()).mapped());
    prerequisites_.end_delays(now());
    for (auto& decided = prerequisites_.decided; !decided.empty(); decided.pop_front()) {
        const auto entry = dependent_.extract(decided.front());
        if (entry.empty()) continue;
        --held_back_;
        pass_dependencies(entry.mapped(), true);
    }
    while (!beginning_.empty() && beginning_.begin()->first <= now())
        pass_throttle(beginning_.extract(beginning_.begin()).mapped());
    return true;
}

std::string_view Intake::prepare(Index row) {
    return std::exchange(prepared_, row) == row ? std::string_view{} : maker_.apply(row, places_);
}

bool Intake::has_choice(Index row) const {
    return !trace_.requirements[trace_.jobs[row].requirements].other_partitions.empty();
}

void Intake::arrive(Index row) {
    const TraceJob& traced = trace_.jobs[row];
    const CarriedJob* const was = maker_.carried(row);
    const std::string_view obstacle = prepare(row);
    if (was == nullptr) {
        if (!obstacle.empty()) return lose(row, {.cause = obstacle});
        const Entrant entrant{.row = row, .submit = traced.submit, .eligible = now()};
        if (submit(entrant)) return;
        const Job& job = places_.front().live.job;
        refused_[{job.association, job.partition, job.qos}].push_back(entrant);
        return;
    }
    const bool is_plain = obstacle.empty() && !has_choice(row);
    state_.limits.enter(is_plain ? places_.front().live.limited : submitted_as(row),
                        LimitStage::submitted, no_time, static_cast<int>(was->tasks));
    if (was->held) return lose(row, {Loss::Kind::held, "held"});
    if (!obstacle.empty()) return lose(row, {.cause = obstacle});
    if (!was->refusal.empty()) return lose(row, {.cause = was->refusal});
    if (was->tasks > 1 || was->deadline != no_time) unstarted_[row].tasks = was->tasks;
    if (was->deadline != no_time) {
        const Seconds needed = bounded_or(was->least_time, bounded_or(traced.time_limit, {}));
        deadlines_.emplace(std::min(was->deadline - needed, now() + longest_trace) + Seconds{1},
                           row);
    }
    pass_dependencies({row, was->tasks, traced.submit, traced.eligible, was->accrue}, false);
}

/// False if a submit limit refuses it.
bool Intake::submit(const Entrant& entrant) {
    prepare(entrant.row);
    const LimitRequest limited =
        has_choice(entrant.row) ? submitted_as(entrant.row) : places_.front().live.limited;
    // Under the first of several partitions it may be hopeless, and yet run in another.
    if (!state_.limits.allows(limited, LimitStage::submitted, now()) &&
        state_.limits.ever_allows(limited)) {
        return false;
    }
    state_.limits.enter(limited, LimitStage::submitted);
    pass_dependencies(entrant, false);
    return true;
}

/// The trace has only jobs that Slurm took in the end, so one that is refused is sent again.
void Intake::submit_again() {
    for (auto entry = refused_.begin(); entry != refused_.end();) {
        std::deque<Entrant>& jobs = entry->second;
        for (; !jobs.empty(); jobs.pop_front()) {
            jobs.front().submit = now();
            if (!submit(jobs.front())) break;
        }
        entry = jobs.empty() ? refused_.erase(entry) : std::next(entry);
    }
}

void Intake::pass_dependencies(Entrant entrant, bool has_waited) {
    const Index row = entrant.row;
    if (is_lost(row)) return;
    const Ruling ruling = prerequisites_.ruling(row);
    if (ruling.state == Ruling::State::open) {
        ++held_back_;
        dependent_.emplace(row, entrant);
    } else if (ruling.state == Ruling::State::stuck) {
        lose(row, {Loss::Kind::stuck, "depends on a job that never ran", ruling.by});
    } else if (ruling.state == Ruling::State::failed) {
        const Loss loss{Loss::Kind::failed_dependency, "dependency never satisfied", ruling.by};
        cancels_hopeless_ ? cancel(row, entrant.tasks, loss) : lose(row, loss);
    } else {
        if (has_waited) {
            entrant.release = {Release::Kind::dependency, ruling.by};
            entrant.eligible = std::max(entrant.eligible, now());
            entrant.accrue = no_time;
        }
        pass_begin_time(entrant);
    }
}

void Intake::pass_begin_time(Entrant entrant) {
    if (entrant.eligible <= now()) return pass_throttle(entrant);
    entrant.release = {Release::Kind::begin_time};
    beginning_.emplace(entrant.eligible, entrant);
}

void Intake::pass_throttle(Entrant entrant) {
    if (is_lost(entrant.row)) return;
    Throttle* const throttle = throttles_.of(entrant.row);
    if (throttle == nullptr) return enqueue(entrant);
    Entrant rest = entrant;
    entrant.tasks =
        static_cast<std::uint32_t>(std::clamp<std::int64_t>(throttle->room, 0, rest.tasks));
    throttle->room -= entrant.tasks;
    rest.tasks -= entrant.tasks;
    state_.set_held_tasks(entrant.row, rest.tasks);
    if (entrant.tasks > 0) enqueue(entrant);
    if (rest.tasks == 0) return;
    // An array gains age while its throttle holds it.
    prepare(rest.row);
    if (rest.accrue == no_time &&
        state_.limits.allows(places_.front().live.limited, LimitStage::accruing, now())) {
        rest.accrue = now();
    }
    ++held_back_;
    // The lowest task goes first, but one that was requeued has lost its age.
    const auto order = [](const Entrant& each) { return std::pair{each.requeued, each.row}; };
    auto& waiting = throttle->waiting;
    waiting.insert(std::ranges::upper_bound(waiting, order(rest), {}, order), rest);
}

void Intake::open_throttle(Throttle& throttle, Index by) {
    while (throttle.room > 0 && !throttle.waiting.empty()) {
        Entrant entrant = throttle.waiting.front();
        throttle.waiting.pop_front();
        --held_back_;
        entrant.release = {Release::Kind::throttle, by};
        entrant.eligible = now();
        pass_throttle(entrant);
    }
}

void Intake::enqueue(const Entrant& entrant) {
    const Index row = entrant.row;
    if (!entrant.requeued) witness_.queued(row, entrant.eligible, entrant.release);
    // A task that was requeued is a job of its own.
    const auto tracked =
        unstarted_.empty() || entrant.requeued ? unstarted_.end() : unstarted_.find(row);
    if (tracked != unstarted_.end() && (tracked->second.queued += entrant.tasks) > entrant.tasks)
        return state_.add_tasks(tracked->second.slot, entrant.tasks);

    prepare(row);
    prepared_ = no_index;
    const bool accrues_always = scenario_.site.cluster.settings.flags.accrue_always;
    for (Applicant& place : places_) {
        LiveJob& live = place.live;
        Job& job = live.job;
        job.tasks = entrant.tasks;
        // SWF may count from 0, which a policy would take for a time that is not set.
        job.submit = std::max(entrant.submit, from_epoch(1));
        job.eligible = std::max(entrant.eligible, job.submit);
        job.accrue = accrues_always ? job.submit : entrant.accrue;
        live.submitted = ticks((entrant.requeued ? entrant.submit : trace_.jobs[row].submit) -
                               state_.time_at(0));
        if (&place != &places_.front()) {
            job.accrue = places_.front().live.job.accrue;
        } else if (job.accrue == no_time) {
            state_.offer_accrual(live);
        } else if (!accrues_always) {
            live.accrues = true;
            state_.limits.enter(live.limited, LimitStage::accruing);
        }
        if (is_ranked && !live.fixed_priority) place.priority = priorities_.place(job);
    }
    const Index slot = state_.enqueue(places_);
    if (tracked != unstarted_.end()) tracked->second.slot = slot;
}

}  // namespace fairway::simulator
