// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/replay.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <numeric>
#include <stdexcept>

#include "core/billing.hpp"
#include "simulator/queue/priorities.hpp"
#include "simulator/scheduling/backfill.hpp"
#include "simulator/scheduling/main_scheduler.hpp"
#include "simulator/workload.hpp"

namespace fairway::simulator {
namespace {

/// Slurm plans a job with no time limit as one that takes a year.
constexpr Seconds longest_planned = std::chrono::days{365};

/// Under a policy that follows the queue, the plugin runs a cycle in the second after a job comes
/// or goes, but no sooner than this after the last.
constexpr Tick follow_gap = 2;

/// The positions of the trace's jobs in the order in which they become eligible.
std::vector<Index> arrival_order(const Trace& trace) {
    std::vector<Index> order(trace.jobs.size());
    std::iota(order.begin(), order.end(), 0);
    const auto sooner = [&](Index left, Index right) {
        return trace.jobs[left].eligible < trace.jobs[right].eligible;
    };
    if (!std::is_sorted(order.begin(), order.end(), sooner)) {
        std::stable_sort(order.begin(), order.end(), sooner);
    }
    return order;
}

/// The event loop. Slurm's periodic passes run only when something has changed since the last.
class Replayer {
public:
    Replayer(const Trace& trace, Scenario& scenario, const Workload& workload, Replay& result,
             const EndObserver& observer)
        : trace_(trace),
          scenario_(scenario),
          workload_(workload),
          result_(result),
          observer_(observer),
          arrivals_(arrival_order(trace)),
          origin_(trace.jobs[arrivals_.front()].eligible),
          period_(ticks(
              std::clamp(scenario.site.cluster.settings.period(), Seconds{1}, longest_planned))),
          state_(scenario, workload.requests, origin_),
          priorities_(scenario.site.cluster, state_),
          main_(scenario, state_),
          backfill_(scenario, state_) {}

    void run() {
        while (!finished()) {
            state_.now = std::min({next_arrival(), state_.next_end(), next_cycle_, next_rank_,
                                   next_full_pass_, next_backfill_});
            if (state_.now > ticks(longest_replay)) {
                throw std::runtime_error(
                    "these nodes would need more than 55 years for the trace; is it the right "
                    "slurm.conf?");
            }
            step();
        }
        std::size_t stopped = state_.queue.size();
        for (const auto& [position, jobs] : refused_) stopped += jobs.size();
        if (stopped > 0) result_.skipped["stopped by a limit"] += stopped;
    }

private:
    [[nodiscard]] Tick next_arrival() const {
        return arrived_ == arrivals_.size()
                   ? never
                   : ticks(trace_.jobs[arrivals_[arrived_]].eligible - origin_);
    }

    /// A budget that is used up may free its jobs by decay or a reset; they get a year for that.
    [[nodiscard]] bool finished() const {
        if (arrived_ < arrivals_.size() || !state_.running.empty()) return false;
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
        state_.started.clear();
        const bool ended = end_jobs();
        const bool reranked = rank_if_due();
        if (ended) submit_again();
        const bool event = admit_jobs() || ended;
        if (event) {
            last_event_ = now;
            if (priorities_.follows_queue() && !state_.queue.empty()) {
                next_rank_ = std::min(next_rank_, std::max(now + 1, last_cycle_ + follow_gap));
            }
        }

        if (reranked) set(next_full_pass_, settings.sched_interval, now);
        if (due(next_full_pass_)) {
            main_.pass(MainScheduler::Depth::whole_queue);
        } else if (event && !main_.pass(MainScheduler::Depth::default_queue_depth)) {
            set(next_full_pass_, settings.sched_interval, now + 1);
        }
        const bool started = state_.queue.sweep() > 0;

        if (!settings.backfill) return;
        if (event || reranked || started) {
            set(next_backfill_, settings.bf_interval, std::max(now, last_backfill_ + 1));
        }
        if (due(next_backfill_)) {
            last_backfill_ = now;
            backfill_.pass();
            if (state_.queue.sweep() > 0) set(next_backfill_, settings.bf_interval, now + 1);
        }
    }

    bool rank_if_due() {
        const bool follows = due(next_rank_);
        const bool regular = due(next_cycle_);
        if (!follows && !regular) return false;
        priorities_.cycle();
        last_cycle_ = state_.now;
        if (regular) {
            // While no job waits, only the last cycle before the next one is ever read.
            const Tick needed = state_.queue.empty() ? next_arrival() / period_ * period_ : 0;
            next_cycle_ = std::max(state_.now + period_, needed);
        }
        return true;
    }

    bool end_jobs() {
        bool any = false;
        for (; state_.next_end() == state_.now; any = true) {
            const LiveJob& live = state_.end_next();
            state_.limits.leave(live.limited, LimitStage::submitted);
            priorities_.note_end(live);
            Outcome& outcome = result_.jobs[live.row];
            outcome.eligible = trace_.jobs[live.row].eligible;
            outcome.wait = state_.time_at(live.start) - outcome.eligible;
            outcome.elapsed = Seconds{state_.now - live.start};
            outcome.billing = live.job.billing;
            outcome.cpus = live.job.cpus;
            if (observer_) observer_(live.row, live.nodes);
        }
        return any;
    }

    bool admit_jobs() {
        bool any = false;
        for (; next_arrival() == state_.now; any = true) admit(arrivals_[arrived_++]);
        return any;
    }

    [[nodiscard]] Job job_at(Index row) const {
        const TraceJob& traced = trace_.jobs[row];
        const Binding& binding = workload_.jobs[row];
        const Request& request = workload_.requests[binding.request];
        const Cluster& cluster = scenario_.site.cluster;
        const Index partition = request.shape.partition;
        // SWF may count from 0, which a policy would take for a time that is not set.
        const Time submit = std::max(traced.submit, from_epoch(1));
        const Time eligible = std::max(traced.eligible, submit);
        return {.id = row + 1,
                .association = binding.association,
                .partition = partition,
                .qos = binding.qos,
                .user_id = traced.user,
                .group_id = traced.group,
                .cpus = static_cast<std::uint32_t>(request.tres[tres_index::cpu]),
                .nodes = request.shape.nodes,
                .nodes_requested = request.nodes_requested,
                .submit = submit,
                .eligible = eligible,
                .accrue = cluster.settings.flags.accrue_always ? submit : no_time,
                .time_limit = traced.time_limit,
                .billing = billing_rate(cluster, partition, binding.qos, request.tres),
                .memory_mb = request.tres[tres_index::memory],
                .tres = request.tres};
    }

    void admit(Index row) {
        LiveJob live{.job = job_at(row), .row = row, .request = workload_.jobs[row].request};
        Job& job = live.job;
        const Cluster& cluster = scenario_.site.cluster;
        const Partition& partition = cluster.partitions[job.partition];
        const AssociationName& name = cluster.names[job.association];
        live.limited = state_.limits.request_of(job, name.user, name.account);
        job.time_limit = live.limited.time_limit;
        // The trace says how long the job ran, even where that was past its limit.
        const Seconds run_time = trace_.jobs[row].run_time;
        live.run_time = ticks(run_time);
        live.length =
            ticks(std::max({std::min(job.time_limit, longest_planned), run_time, Seconds{1}}));
        result_.jobs[row].association = job.association;

        if (job.nodes == 0) {
            ++result_.skipped["fit no node"];
        } else if (!partition.up) {
            ++result_.skipped["partition not up"];
        } else if (job.time_limit > partition.max_time && !cluster.qos[job.qos].lifts_max_time) {
            ++result_.skipped["over the partition's MaxTime"];
        } else if (!state_.limits.ever_allows(live.limited)) {
            ++result_.skipped["stopped by a limit"];
        } else if (!submit(live)) {
            refused_[{job.association, job.partition, job.qos}].push_back(std::move(live));
        }
    }

    /// Moves the job into the queue, unless a submit limit refuses it.
    bool submit(LiveJob& live) {
        if (!state_.limits.allows(live.limited, LimitStage::submitted, state_.time_at(state_.now)))
            return false;
        state_.limits.enter(live.limited, LimitStage::submitted);
        state_.offer_accrual(live);
        const std::uint32_t priority = priorities_.place(live.job);
        state_.enqueue(std::move(live), priority);
        return true;
    }

    /// The trace has only jobs that Slurm took in the end, so one that is refused is sent again.
    void submit_again() {
        for (auto entry = refused_.begin(); entry != refused_.end();) {
            std::deque<LiveJob>& jobs = entry->second;
            for (; !jobs.empty(); jobs.pop_front()) {
                Job& job = jobs.front().job;
                job.submit = job.eligible = state_.time_at(state_.now);
                if (job.accrue != no_time) job.accrue = job.submit;
                if (!submit(jobs.front())) break;
            }
            entry = jobs.empty() ? refused_.erase(entry) : std::next(entry);
        }
    }

    const Trace& trace_;
    const Scenario& scenario_;
    const Workload& workload_;
    Replay& result_;
    const EndObserver& observer_;
    std::vector<Index> arrivals_;
    std::size_t arrived_ = 0;
    Time origin_;
    Tick period_;
    SchedulerState state_;
    Priorities priorities_;
    MainScheduler main_;
    Backfill backfill_;
    /// By association, partition and QOS, in the order of their arrival.
    std::map<std::array<Index, 3>, std::deque<LiveJob>> refused_;
    Tick next_cycle_ = 0;
    Tick next_rank_ = never;
    Tick next_full_pass_ = never;
    Tick next_backfill_ = never;
    Tick last_cycle_ = 0;
    Tick last_backfill_ = -1;
    Tick last_event_ = 0;
};

}  // namespace

Replay replay(const Trace& trace, Scenario scenario, const EndObserver& observer) {
    Workload workload = bind_trace(trace, scenario);
    Replay result{.jobs = std::vector<Outcome>(trace.jobs.size()),
                  .notes = std::move(workload.notes)};
    if (!trace.jobs.empty()) Replayer{trace, scenario, workload, result, observer}.run();
    result.cluster = std::move(scenario.site.cluster);
    return result;
}

}  // namespace fairway::simulator
