// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/jobs/event_loop.hpp"

#include <algorithm>
#include <utility>

#include "simulator/backfill/backfill.hpp"
#include "simulator/jobs/intake.hpp"
#include "simulator/queue/priorities.hpp"
#include "simulator/scheduling/main_scheduler.hpp"

namespace fairway::simulator {
namespace {

/// Under a policy that follows the queue, the plugin runs a cycle in the second after a job comes
/// or goes, but no sooner than this after the last.
constexpr Tick follow_gap = 2;

/// In the units of `SchedulerState::work`.
constexpr std::uint64_t work_of_step = 10;
constexpr std::uint64_t work_of_association = 10;
constexpr std::uint64_t work_of_scoring = 4;
constexpr std::uint64_t work_of_dealing = 40;

/// Slurm's periodic passes run only when something has changed since the last.
class EventLoop {
public:
    EventLoop(const Trace& trace, Scenario& scenario, const Workload& workload,
              SchedulerState& state, const LoopRules& rules, Witness& witness)
        : scenario_(scenario),
          state_(state),
          rules_(rules),
          witness_(witness),
          timers_(state.timers),
          priorities_(scenario.site.cluster, state),
          maker_(trace, scenario, workload, state),
          intake_(trace, scenario, maker_, state, priorities_, witness),
          main_(scenario, state),
          backfill_(scenario, state),
          next_cycle_(rules.keeps_priorities ? timers_.cycle.next(1) : 0),
          ranks_first_queue_(trace.resumed_at != no_time && !rules.keeps_priorities) {
        if (trace.resumed_at != no_time) priorities_.restore(scenario.site.policy_state);
    }

    Stop run() {
        while (!finished()) {
            if (witness_.has_seen_enough()) return Stop::finished;
            state_.now =
                std::min({intake_.next_event(), state_.next_end(), state_.next_change(),
                          next_cycle_, next_rank_, next_pass_, next_full_pass_, next_backfill_});
            if (state_.now > rules_.horizon) return Stop::horizon;
            if (state_.work > rules_.budget) return Stop::budget;
            step();
            keep_passing();
        }
        intake_.give_up();
        return Stop::finished;
    }

private:
    /// A budget that is used up may free its jobs by decay or a reset; they get a year for that.
    [[nodiscard]] bool finished() const {
        if (!state_.running.empty() || intake_.next_event() != never) return false;
        return state_.queue.empty() || state_.now - last_event_ > ticks(std::chrono::days{367});
    }

    [[nodiscard]] bool due(Tick& timer) const {
        if (timer > state_.now) return false;
        timer = never;
        return true;
    }

    void set(Tick& next, const Timer& timer, Tick not_before) const {
        if (!state_.queue.empty()) next = std::min(next, timer.next(not_before));
    }

    void ask_for_full_pass(Tick not_before) {
        set(next_full_pass_, timers_.full_pass, std::max(not_before, full_pass_from_));
    }

    void ask_for_backfill(Tick not_before) {
        set(next_backfill_, timers_.backfill, std::max(not_before, backfill_from_));
    }

    /// The end of a reservation prompts no pass, and its beginning one when it is noticed.
    void ask_for_pass_after_change() {
        if (!timers_.are_known || state_.changed.empty() || state_.calendar.has_just_begun())
            set(next_pass_, state_.changed.empty() ? Timer{} : timers_.reservations, state_.now);
    }

    void run_main_scheduler(bool is_prompted) {
        const Tick now = state_.now;
        bool is_whole = true;
        if (due(next_full_pass_)) {
            const std::uint64_t before = state_.work;
            is_whole = main_.pass(MainScheduler::Depth::whole_queue);
            full_pass_from_ = now + pause_after_pass(before);
        } else if (is_prompted) {
            is_whole = main_.pass(MainScheduler::Depth::default_queue_depth);
        }
        if (!is_whole) ask_for_full_pass(now + 1);
    }

    void step() {
        const Tick now = state_.now;
        state_.work += work_of_step;
        const bool changed = state_.apply_changes();
        if (changed) witness_.site_changed();
        const bool ended = end_jobs();
        const bool reranked = rank_if_due();
        // A begin time that passes prompts no pass, as a submission or an end does.
        const bool prompts = ended || intake_.has_arrival();
        const bool event = intake_.admit() || ended;
        if (event) note_event();
        if (changed) ask_for_pass_after_change();

        if (reranked || changed || (event && !prompts)) ask_for_full_pass(now);
        run_main_scheduler(due(next_pass_) || prompts);
        const bool started = note_starts();

        if (!scenario_.scheduler.backfill) return;
        if (event || changed || reranked || started) ask_for_backfill(now);
        // Jobs that were just preempted end first, and the main scheduler runs again.
        if (state_.awaits_victim()) return;
        if (due(next_backfill_)) {
            const std::uint64_t before = state_.work;
            backfill_.pass();
            backfill_from_ = now + std::max(pause_after_pass(before), 1);
            if (note_starts()) ask_for_backfill(now);
        }
    }

    /// Time alone can change what a pass does, as when a job no longer fits before a reservation.
    /// Without an allowance, the passes after each priority cycle have to do.
    void keep_passing() {
        if (state_.work >= rules_.allowance / 2) return;
        ask_for_full_pass(state_.now + 1);
        if (scenario_.scheduler.backfill) ask_for_backfill(state_.now + 1);
    }

    /// How long a task that took `work` must rest to stay within `LoopRules::allowance`. If each
    /// pause is a part p of the time so far, a year has about 10 / p of them.
    [[nodiscard]] Tick pause_after(std::uint64_t work, Tick so_far, Tick longest) const {
        if (rules_.allowance == 0) return 0;
        return static_cast<Tick>(
            std::min(static_cast<std::uint64_t>(longest),
                     static_cast<std::uint64_t>(so_far) * 10 * work / rules_.allowance));
    }

    [[nodiscard]] Tick pause_after_pass(std::uint64_t work_before) const {
        const Tick longest = std::min(state_.now / 32, ticks(std::chrono::minutes{10}));
        return pause_after(state_.work - work_before, state_.now, longest);
    }

    void note_event() {
        const Tick now = state_.now;
        last_event_ = now;
        // A policy that reads the queue cannot place a whole one job by job.
        if (std::exchange(ranks_first_queue_, false) && now == 0) cycle();
        if (!priorities_.follows_queue() || state_.queue.empty()) return;
        if (rules_.keeps_priorities && now == 0) return;
        next_rank_ =
            std::min(next_rank_, std::max(now + 1, last_cycle_ + std::max(follow_gap, cycle_gap_)));
    }

    bool note_starts() {
        state_.queue.sweep();
        if (state_.started.empty()) return false;
        for (const Index slot : state_.started) {
            intake_.note_start(state_.jobs[slot]);
            witness_.started(state_.jobs[slot]);
        }
        state_.started.clear();
        return true;
    }

    void cycle() {
        priorities_.cycle();
        intake_.is_ranked = true;
        last_cycle_ = state_.now;
        if (rules_.allowance == 0) return;
        const std::uint64_t work =
            work_of_association * scenario_.site.cluster.tree.size() +
            (priorities_.follows_queue() ? work_of_dealing : work_of_scoring) *
                (state_.queue.size() + state_.running.size());
        state_.work += work;
        const Tick so_far = std::max(state_.now, timers_.cycle.period);
        cycle_gap_ = pause_after(work, so_far, 4 * so_far);
    }

    bool rank_if_due() {
        const bool follows = due(next_rank_);
        const bool regular = due(next_cycle_);
        if (!follows && !regular) return false;
        cycle();
        if (regular) {
            // While no job waits, only the last cycle before the next one is ever read.
            const Tick next_job = std::min({intake_.next_event(), state_.next_change(),
                                            intake_.holds_back() ? state_.next_end() : never});
            const bool is_idle = state_.queue.empty() && !intake_.has_news();
            const Timer& timer = timers_.cycle;
            next_cycle_ = timer.last(state_.now + std::max(cycle_gap_, timer.period));
            if (is_idle) {
                next_cycle_ =
                    std::max(next_cycle_,
                             next_job < ticks(longest_replay) ? timer.last(next_job) : next_job);
            }
        }
        return true;
    }

    bool end_jobs() {
        bool any = false;
        for (; state_.next_end() == state_.now; any = true) {
            const LiveJob& live = state_.end_next();
            state_.work += work_of_step;
            priorities_.note_end(live);
            witness_.ended(live);
            intake_.note_end(live);
        }
        return any;
    }

    const Scenario& scenario_;
    SchedulerState& state_;
    const LoopRules& rules_;
    Witness& witness_;
    const Timers& timers_;
    Priorities priorities_;
    JobMaker maker_;
    Intake intake_;
    MainScheduler main_;
    Backfill backfill_;
    Tick next_cycle_;
    bool ranks_first_queue_;
    Tick next_rank_ = never;
    Tick next_pass_ = never;
    Tick next_full_pass_ = never;
    Tick next_backfill_ = never;
    Tick last_cycle_ = 0;
    /// The least time from the last cycle to the next, under `LoopRules::allowance`.
    Tick cycle_gap_ = 0;
    /// The earliest for the next of each.
    Tick full_pass_from_ = 0;
    Tick backfill_from_ = 0;
    Tick last_event_ = 0;
};

}  // namespace

Stop run_events(const Trace& trace, Scenario& scenario, const Workload& workload,
                SchedulerState& state, const LoopRules& rules, Witness& witness) {
    return EventLoop{trace, scenario, workload, state, rules, witness}.run();
}

}  // namespace fairway::simulator
