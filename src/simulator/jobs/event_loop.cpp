// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/jobs/event_loop.hpp"

#include <algorithm>
#include <utility>

#include "simulator/jobs/intake.hpp"
#include "simulator/queue/priorities.hpp"
#include "simulator/scheduling/backfill.hpp"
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
          period_(ticks(
              std::clamp(scenario.site.cluster.settings.period(), Seconds{1}, longest_planned))),
          priorities_(scenario.site.cluster, state),
          maker_(trace, scenario, workload, state, rules.run_times),
          intake_(trace, scenario, maker_, state, priorities_, witness),
          main_(scenario, state),
          backfill_(scenario, state),
          next_cycle_(rules.keeps_priorities ? period_ : 0),
          ranks_first_queue_(trace.resumed_at != no_time && !rules.keeps_priorities) {
        if (trace.resumed_at != no_time) priorities_.restore(scenario.site.policy_state);
    }

    Stop run() {
        while (!finished()) {
            if (witness_.has_seen_enough()) return Stop::finished;
            state_.now = std::min({intake_.next_event(), state_.next_end(), state_.next_change(),
                                   next_cycle_, next_rank_, next_full_pass_, next_backfill_});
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

    void set(Tick& timer, Seconds interval, Tick not_before) const {
        if (state_.queue.empty()) return;
        timer = std::min(timer, rounded_up(not_before, ticks(interval)));
    }

    void step() {
        const Tick now = state_.now;
        const SchedulerSettings& settings = scenario_.scheduler;
        state_.work += work_of_step;
        const bool changed = state_.apply_changes();
        if (changed) witness_.site_changed();
        const bool ended = end_jobs();
        const bool reranked = rank_if_due();
        // A begin time that passes prompts no pass, as a submission or an end does.
        const bool prompts = ended || intake_.has_arrival();
        const bool event = intake_.admit() || ended;
        if (event) note_event();

        if (reranked || changed || (event && !prompts))
            set(next_full_pass_, settings.sched_interval, std::max(now, full_pass_from_));
        if (due(next_full_pass_)) {
            const std::uint64_t before = state_.work;
            const bool is_whole = main_.pass(MainScheduler::Depth::whole_queue);
            full_pass_from_ = now + pause_after_pass(before);
            if (!is_whole)
                set(next_full_pass_, settings.sched_interval, std::max(now + 1, full_pass_from_));
        } else if ((prompts || changed) && !main_.pass(MainScheduler::Depth::default_queue_depth)) {
            set(next_full_pass_, settings.sched_interval, std::max(now + 1, full_pass_from_));
        }
        const bool started = note_starts();

        if (!settings.backfill) return;
        if (event || changed || reranked || started) {
            set(next_backfill_, settings.bf_interval, std::max(now, backfill_from_));
        }
        // Jobs that were just preempted end first, and the main scheduler runs again.
        if (state_.awaits_victim()) return;
        if (due(next_backfill_)) {
            const std::uint64_t before = state_.work;
            backfill_.pass();
            backfill_from_ = now + std::max(pause_after_pass(before), 1);
            if (note_starts()) set(next_backfill_, settings.bf_interval, backfill_from_);
        }
    }

    /// Time alone can change what a pass does, as when a job no longer fits before a reservation.
    /// Without an allowance, the passes after each priority cycle have to do.
    void keep_passing() {
        if (state_.work >= rules_.allowance / 2) return;
        const SchedulerSettings& settings = scenario_.scheduler;
        set(next_full_pass_, settings.sched_interval, std::max(state_.now + 1, full_pass_from_));
        if (settings.backfill)
            set(next_backfill_, settings.bf_interval, std::max(state_.now + 1, backfill_from_));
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
        const Tick so_far = std::max(state_.now, period_);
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
            next_cycle_ = std::max(state_.now + std::max(cycle_gap_ / period_, 1) * period_,
                                   is_idle ? next_job / period_ * period_ : 0);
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
    Tick period_;
    Priorities priorities_;
    JobMaker maker_;
    Intake intake_;
    MainScheduler main_;
    Backfill backfill_;
    Tick next_cycle_;
    bool ranks_first_queue_;
    Tick next_rank_ = never;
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
