// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "simulator/jobs/job_maker.hpp"
#include "simulator/jobs/prerequisites.hpp"
#include "simulator/jobs/throttles.hpp"
#include "simulator/queue/priorities.hpp"

namespace fairway::simulator {

/// The time of tick 0 for a trace that has jobs or continues a snapshot.
[[nodiscard]] Time origin_of(const Trace& trace);

/// Takes each job from its submission to the queue: past the submit limits, its dependencies, its
/// begin time and its array's throttle, in that order. The schedulers see none of these.
class Intake {
public:
    /// All must outlive it.
    Intake(const Trace& trace, const Scenario& scenario, JobMaker& maker, SchedulerState& state,
           const Priorities& priorities, Witness& witness);

    /// When `admit` next has something to do, unless a job starts or ends before.
    [[nodiscard]] Tick next_event() const;
    [[nodiscard]] bool has_arrival() const { return next_arrival_ == state_.now; }
    /// Whether the end of a job may let another into the queue.
    [[nodiscard]] bool holds_back() const { return held_back_ > 0; }
    /// Whether one has done so since `admit`.
    [[nodiscard]] bool has_news() const {
        return !opened_.empty() || !prerequisites_.decided.empty();
    }

    /// Lets in the jobs whose time has come; true if there were any, or any left the queue.
    bool admit();
    void note_start(const LiveJob& live);
    /// `live` need not stay valid, as nothing enters the queue before `admit`.
    void note_end(const LiveJob& live);
    /// Tells the witness of each job that is still waiting.
    void give_up();

    /// Until this is set, a carried job enters the queue with the controller's priority.
    bool is_ranked = false;

private:
    /// The tasks of a row that have not started.
    struct Unstarted {
        std::uint32_t tasks = 0;
        /// Those in the queue, which share a slot.
        std::uint32_t queued = 0;
        Index slot = no_index;
    };

    [[nodiscard]] Time arrival_of(Index row);
    [[nodiscard]] Time now() const { return state_.time_at(state_.now); }
    [[nodiscard]] Tick tick_at(Time time) const;
    /// Makes `places_` those of `row`, or returns why it has none.
    std::string_view prepare(Index row);
    [[nodiscard]] bool is_lost(Index row) const { return fates_[row] == Fate::lost; }

    void resume(Index row);
    void arrive(Index row);
    [[nodiscard]] bool submit(const Entrant& entrant);
    void submit_again();
    void pass_dependencies(Entrant entrant, bool has_waited);
    void pass_begin_time(Entrant entrant);
    void pass_throttle(Entrant entrant);
    void open_throttle(Throttle& throttle, Index by);
    void enqueue(const Entrant& entrant);
    void requeue(Index row);
    void expire(Index row);
    void lose(Index row, const Loss& loss);
    void cancel(Index row, std::uint32_t tasks, const Loss& loss);
    [[nodiscard]] LimitRequest submitted_as(Index row) { return maker_.first_of(row).limited; }
    [[nodiscard]] bool has_choice(Index row) const;

    enum class Fate : std::uint8_t { waits, started, lost };

    const Trace& trace_;
    const Scenario& scenario_;
    JobMaker& maker_;
    SchedulerState& state_;
    const Priorities& priorities_;
    Witness& witness_;
    Prerequisites prerequisites_;
    Throttles throttles_;
    /// `kill_invalid_depend`.
    bool cancels_hopeless_;
    /// Rows, in the order of their arrival.
    std::vector<Index> arrivals_;
    std::size_t arrived_ = 0;
    Tick next_arrival_ = never;
    /// By row.
    std::vector<Fate> fates_;
    std::vector<Applicant> places_;
    Index prepared_ = no_index;
    /// By association, partition and QOS, in the order of their arrival.
    std::map<std::array<Index, 3>, std::deque<Entrant>> refused_;
    bool has_room_to_submit_ = false;
    /// By row.
    std::unordered_map<Index, Entrant> dependent_;
    std::multimap<Time, Entrant> beginning_;
    /// The throttles under which a row's end has made room.
    std::vector<std::pair<Throttle*, Index>> opened_;
    std::size_t held_back_ = 0;
    /// By row, for those that stand for several tasks or have a deadline.
    std::unordered_map<Index, Unstarted> unstarted_;
    /// When it is too late for a row to start.
    std::multimap<Time, Index> deadlines_;
};

}  // namespace fairway::simulator
