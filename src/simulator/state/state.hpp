// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <queue>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "rules/limits.hpp"
#include "simulator/live_job.hpp"
#include "simulator/queue/queue.hpp"
#include "simulator/requests/requests.hpp"
#include "simulator/state/preemption.hpp"
#include "simulator/timers.hpp"

namespace fairway::simulator {

/// A job in one of its partitions and QOS.
struct Applicant {
    LiveJob live;
    std::uint32_t priority = 0;
};

/// A time for which the job of a row was suspended.
struct Pause {
    Index row;
    Tick from;
    Tick until;
};

/// The jobs that wait and run, and the nodes, licences and limits that they use. A waiting job has
/// a slot in `jobs` for each of its places in the queue. The submit limits are the caller's.
class SchedulerState {
public:
    /// Both must outlive it. `origin` is the time of tick 0.
    SchedulerState(const Scenario& scenario, const RequestBook& requests, Time origin);

    [[nodiscard]] Time time_at(Tick tick) const { return origin_ + Seconds{tick}; }
    /// The first tick, not before `tick`, whose time is a multiple of `step`.
    [[nodiscard]] Tick rounded_up_by_clock(Tick tick, Tick step) const {
        const auto phase = static_cast<Tick>(to_epoch(origin_) % step);
        return rounded_up(tick + phase, step) - phase;
    }
    [[nodiscard]] const Request& request_of(const QueuePlace& place) const {
        return requests_[place.request];
    }
    [[nodiscard]] const Shape& shape_of(const QueuePlace& place) const {
        return request_of(place).shape;
    }

    // The queue. Nothing joins or is withdrawn during a pass.

    /// For a job that its submit limits let in. It gets a place in each reservation that it may
    /// run in, too. Returns the slot that leads its places.
    Index enqueue(LiveJob job, std::uint32_t priority);
    Index enqueue(std::span<Applicant> places);

    /// Lets a waiting job stand for more tasks of its array.
    void add_tasks(Index slot, std::uint32_t tasks);

    /// Says how many more tasks of a row wait behind their throttle. Backfill keeps room for those
    /// too.
    void set_held_tasks(Index row, std::uint32_t tasks) {
        has_special_jobs = true;
        held_tasks_[row] = tasks;
    }
    [[nodiscard]] std::uint32_t pending_tasks(const QueuePlace& place) const {
        const auto held = held_tasks_.find(place.row);
        return jobs[place.slot].job.tasks + (held != held_tasks_.end() ? held->second : 0);
    }

    /// The order of jobs in the controller's list, to whose end an array moves when a task starts.
    [[nodiscard]] std::tuple<std::uint32_t, Index, Index> listed_at(const QueuePlace& place) const {
        const auto moved = moved_at_.find(place.row);
        return {moved != moved_at_.end() ? moved->second : 0, jobs[place.slot].listed, place.row};
    }

    /// Takes a waiting job out with all its places, and sweeps the queue.
    void withdraw(Index slot);

    /// How many jobs wait, however many places and tasks each has.
    [[nodiscard]] std::size_t waiting() const { return waiting_; }

    /// Lets a waiting job that has no accrue time begin to gain age, if its limits have room.
    void offer_accrual(LiveJob& live);

    /// The leading slots of a heterogeneous job's components; empty unless all of them wait.
    [[nodiscard]] std::span<const Index> components_of(const LiveJob& live) const;

    /// With the priority that it had when it joined.
    [[nodiscard]] QueuePlace place_of(Index slot) const;

    // What the schedulers ask of a place.

    /// Whether they see it at all, which they do not while its reservation is closed.
    [[nodiscard]] bool considers(const QueuePlace& place) const {
        return !place.reserved || is_admitted(jobs[place.slot]);
    }

    /// Whether its limits let it start now.
    [[nodiscard]] bool allowed(const QueuePlace& place) const {
        return !has_limits_ ||
               limits.allows(jobs[place.slot].limited, LimitStage::running, time_at(counted_at_));
    }

    /// Whether it can have its licences now, for `length`.
    [[nodiscard]] bool has_licences(const QueuePlace& place, Tick length) const {
        return !has_licences_ || licences.allows(request_of(place).licences,
                                                 jobs[place.slot].reservation, now, length);
    }

    /// Whether later jobs must leave room for it, by bf_min_age_reserve, and by MinPrioThreshold
    /// or else bf_min_prio_reserve.
    [[nodiscard]] bool holds_its_place(const QueuePlace& place) const {
        return (!has_limits_ && !has_thresholds_) || passes_thresholds(place);
    }

    /// Whether no job can start, whatever it is.
    [[nodiscard]] bool is_full() const { return pool.free_cpus() == 0 && !preemption.enabled(); }

    /// Whether `NodePool` alone can place it.
    [[nodiscard]] bool is_plain(const QueuePlace& place) const {
        return request_of(place).is_plain &&
               (is_plain_site_ ||
                (calendar.empty() && !preemption.is_preemptor(jobs[place.slot].job)));
    }

    /// With the jobs that it may preempt. Valid until the next call.
    [[nodiscard]] Attempt attempt_of(const QueuePlace& place, Tick length);

    /// Whether it can have nodes now that stay open for `length`, if need be by preemption.
    [[nodiscard]] bool fits(const QueuePlace& place, std::span<const Tick> closing, Tick length) {
        work += 1 + closing.size() / 16;
        return is_plain(place) ? pool.fits(shape_of(place), closing, now + length)
                               : fits_somehow(place, closing, length);
    }

    /// Starts a job that `fits`, or one task of it; the place stays in `queue` until that is swept.
    /// If it has to wait for its victims to end, the result is false.
    bool start(const QueuePlace& place, std::span<const Tick> closing, Tick length);

    /// Starts it on shares that the picker gave.
    void start_on(const QueuePlace& place, std::span<const Share> shares,
                  std::span<const Tick> closing, Tick length);

    // Running jobs.

    /// Puts a job that began at or before tick 0 on its nodes, as far as they have room. One that
    /// is suspended comes after those that run. Returns its slot.
    Index resume(LiveJob job, std::span<const Share> shares);

    /// These two keep what the snapshot shows in use by jobs that it hides.
    void hold(std::span<const Share> shares, Tick until);
    void hold_unseen_licences(Tick until) {
        if (licences.hold_unseen(until)) unseen_licences_until_ = until;
    }

    /// It is now if a pass has preempted a job, or a node has gone down.
    [[nodiscard]] Tick next_end() const { return ends_.empty() ? never : ends_.top().first; }

    /// Whether that job was preempted just now, so that the main scheduler is about to run again.
    [[nodiscard]] bool awaits_victim() const {
        return next_end() == now && jobs[ends_.top().second].preempted_by != no_index;
    }

    /// Ends the job of `next_end`. The result is valid until a job joins or starts.
    LiveJob& end_next();

    // The site.

    /// When a reservation, an outage or a job's exemption from preemption next begins or ends.
    [[nodiscard]] Tick next_change() const;

    /// To be called whenever `now` has moved. Returns whether the schedulers must look again.
    bool apply_changes();

    /// Whether a node is out of use for a while.
    [[nodiscard]] bool has_outage() const { return outages_in_force_ > 0; }

    Tick now = 0;
    Timers timers;
    NodePool pool;
    LimitBook limits;
    std::vector<LiveJob> jobs;
    Calendar calendar;
    LicenceBook licences;
    NodePicker picker;
    PreemptionRules preemption;
    Queue queue;
    /// Positions in `jobs`. No job is in both.
    std::vector<Index> running;
    std::vector<Index> suspended;
    /// The suspensions that have ended.
    std::vector<Pause> pauses;
    /// The jobs that have started since the caller last cleared it.
    std::vector<Index> started;
    /// The reservations and nodes that the last `apply_changes` changed.
    std::vector<std::string_view> changed;
    /// How many places wait, by partition, and by class of preemption.
    std::vector<std::size_t> waiting_in;
    std::vector<std::size_t> waiting_of_class;
    /// Whether any job has had `least_length`, several tasks or components, or QOS NoReserve.
    bool has_special_jobs = false;
    /// It began on a large, empty cluster with no reservations or preemption, and so far all its
    /// jobs have been plain and had one component.
    bool is_plain_replay = false;
    /// A measure of the time spent that is the same on every machine, in units of about 30 ns.
    std::uint64_t work = 0;

private:
    using End = std::pair<Tick, Index>;
    template <typename Event>
    using Soonest = std::priority_queue<Event, std::vector<Event>, std::greater<>>;

    struct NodeEvent {
        Tick time;
        Index node;
        enum class Kind : std::uint8_t { drain, fail, repair } kind;
    };
    /// CPUs that a suspended job has to get back before it runs on.
    struct Loan {
        Index job;
        Index node;
        std::uint32_t cpus;
    };

    [[nodiscard]] Index new_slot(LiveJob job);
    void add_place(LiveJob job, Index& leader);
    void add_places(LiveJob job, Index& leader);
    [[nodiscard]] bool may_use(const LiveJob& live, Index reservation) const;
    [[nodiscard]] bool passes_thresholds(const QueuePlace& place) const;
    [[nodiscard]] bool is_admitted(const LiveJob& live) const;
    /// Takes its places out of the queue, and frees their slots but for `kept`.
    void leave_queue(Index slot, Index kept);
    /// The slot in which the job of a place runs, or the next of its tasks.
    [[nodiscard]] Index take_from_queue(const QueuePlace& place);

    [[nodiscard]] bool fits_somehow(const QueuePlace& place, std::span<const Tick> closing,
                                    Tick length);
    void cut_to_fit(LiveJob& live, std::span<const Tick> closing);
    /// Says when and how a job that starts will end.
    void plan_end(LiveJob& live) const;
    void run(Index slot, std::span<const Share> shares);
    /// Gives back its licences and its room under limits, once.
    void let_go(Index slot);
    /// Moves `counted_at_` on to the last priority cycle.
    void count_time_left();
    void set_end(Index slot, Tick end);
    void drop_stale_ends();
    void set_running(Index slot, bool runs);
    void move_limit(Index slot, Tick limit);

    /// Has a job end at `end` at the latest, to be requeued if it and `wants_requeue` say so.
    void evict(Index slot, Tick end, bool wants_requeue);
    /// Evicts those that are not to be suspended, and says whether there are none.
    [[nodiscard]] bool clear_away(const QueuePlace& place, std::span<const Index> victims);
    /// Suspends `victims` as far as `shares` need their CPUs, for about `length`.
    void borrow(std::span<const Index> victims, std::span<const Share> shares, Tick length);
    void suspend(Index slot, Tick length);
    void wake(Index slot);
    void repay_loans();

    /// Moves the jobs that wait for a reservation which has ended to the next of its name.
    void follow_reservations();
    void list_outages();
    void apply(const NodeEvent& event);

    const Scenario& scenario_;
    const RequestBook& requests_;
    Time origin_;
    VictimFinder victims_;
    bool is_plain_site_;
    bool has_thresholds_;
    /// Whether any job has had them.
    bool has_limits_ = false;
    bool has_licences_ = false;
    /// Slurm lowers the minutes that running jobs have left only at each priority cycle.
    Tick counted_at_;
    /// The jobs with limits that have started since.
    std::vector<Index> newly_counted_;
    std::size_t waiting_ = 0;
    std::vector<Index> free_slots_;
    /// Slots of places that are gone, which are free once the queue has been swept.
    std::vector<Index> retired_slots_;
    /// Both by row.
    std::map<Index, std::uint32_t> held_tasks_;
    std::map<Index, std::uint32_t> moved_at_;
    std::uint32_t moves_ = 0;
    /// By `LiveJob::het`.
    std::map<Index, std::vector<Index>> components_;
    /// An entry whose job has another end by now is stale, which the first never is.
    Soonest<End> ends_;
    /// When a job may next be preempted, or preempt again.
    Soonest<Tick> exemptions_;
    /// When load whose job is not known leaves a node.
    Soonest<std::pair<Tick, Index>> unseen_;
    Tick unseen_licences_until_ = never;
    std::vector<Share> shares_;
    std::vector<Loan> loans_;
    /// The next one is last.
    std::vector<NodeEvent> node_events_;
    std::size_t outages_in_force_ = 0;
};

}  // namespace fairway::simulator
