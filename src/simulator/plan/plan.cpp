// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/plan/plan.hpp"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

#include "base/text.hpp"
#include "simulator/jobs/event_loop.hpp"
#include "simulator/plan/causes.hpp"
#include "simulator/plan/outset.hpp"
#include "simulator/plan/verdicts.hpp"
#include "simulator/scheduler_settings.hpp"

namespace fairway::simulator {
namespace {

/// It does not follow `PlanRequest::budget`, so that a lower one only ends the same plan sooner.
constexpr std::uint64_t allowance = 6'000'000;

/// What it costs to take one job of the snapshot into a plan.
constexpr std::uint64_t steps_to_load_a_job = 100;

/// Follows the rows of the wanted records.
class StartRecorder final : public Witness {
public:
    StartRecorder(const Outset& outset, const RequestBook& requests, const SchedulerState& state,
                  const PlanRequest& request, std::vector<PlannedStart>& starts)
        : state_(state),
          causes_(outset, requests, state),
          starts_(starts),
          rows_(outset.trace.jobs.size()) {
        std::unordered_map<const JobRecord*, Index> wanted;
        wanted.reserve(starts.size());
        for (Index at = 0; at < starts.size(); ++at) {
            const Index first = wanted.try_emplace(starts[at].job, at).first->second;
            if (first != at) repeats_.emplace_back(at, first);
        }
        tasks_left_.resize(starts.size());
        for (Index row = 0; row < rows_.size(); ++row) {
            const JobRecord* const record = causes_.record_of(row);
            const auto found = wanted.find(record);
            if (found == wanted.end() || !record->pending()) continue;
            std::uint32_t& taken = tasks_left_[found->second];
            const std::uint32_t tasks = outset.trace.carried[outset.trace.jobs[row].carried].tasks;
            rows_[row] = {found->second, std::min(tasks, std::max(request.most_tasks, 1U) - taken)};
            open_ += taken == 0 ? 1 : 0;
            taken += rows_[row].tasks;
        }
    }

    void queued(Index row, Time /*eligible*/, Release release) override {
        if (rows_[row].queued != never) return;
        rows_[row].queued = state_.now;
        rows_[row].release = release;
    }

    void started(const LiveJob& live) override {
        Row& row = rows_[live.row];
        if (row.tasks > 0 && !is_rerun(live)) record_start(live, row);
        causes_.note_start(live);
    }

    void ended(const LiveJob& live) override { causes_.note_end(live); }

    void lost(Index at, const Loss& loss) override {
        Row& row = rows_[at];
        if (row.tasks == 0) return;
        record_loss(loss, causes_.record_of(loss.by), starts_[row.wanted]);
        count_off(row, row.tasks);
    }

    void site_changed() override { causes_.note_change(); }
    [[nodiscard]] bool has_seen_enough() const override { return open_ == 0; }

    /// Gives `verdict` to what has neither started nor been lost.
    void close(Verdict verdict, Time not_before) {
        for (Index at = 0; at < starts_.size(); ++at) {
            if (tasks_left_[at] == 0) continue;
            PlannedStart& start = starts_[at];
            if (start.verdict != Verdict::starts) start = {.job = start.job, .verdict = verdict};
            start.last_verdict = verdict;
            start.not_before = not_before;
        }
        for (const auto& [repeat, first] : repeats_) starts_[repeat] = starts_[first];
    }

private:
    struct Row {
        /// A position in `Plan::starts`.
        Index wanted = no_index;
        /// Those that are followed and have not started.
        std::uint32_t tasks = 0;
        Tick queued = never;
        Release release;
    };

    void record_start(const LiveJob& live, Row& row) {
        PlannedStart& start = starts_[row.wanted];
        const Time now = state_.time_at(state_.now);
        if (start.verdict != Verdict::starts) {
            start.verdict = Verdict::starts;
            start.first = now;
            start.partition = live.job.partition;
            start.cause = causes_.cause_of(live, row.release, row.queued);
        }
        count_off(row, 1);
        // `why` is set if another of its tasks was lost.
        if (tasks_left_[row.wanted] > 0 || !start.why.empty()) return;
        start.last_verdict = Verdict::starts;
        start.last = now;
    }

    void count_off(Row& row, std::uint32_t tasks) {
        row.tasks -= tasks;
        if ((tasks_left_[row.wanted] -= tasks) == 0) --open_;
    }

    const SchedulerState& state_;
    CauseFinder causes_;
    std::vector<PlannedStart>& starts_;
    std::vector<Row> rows_;
    /// Indexed like `starts_`.
    std::vector<std::uint32_t> tasks_left_;
    /// How many of those are not 0.
    std::size_t open_ = 0;
    /// Where a record is wanted again, and where first.
    std::vector<std::pair<Index, Index>> repeats_;
};

std::string_view lack_for_plan(const Snapshot& snapshot) {
    if (!snapshot.has_jobs || snapshot.taken == no_time) return "the source has no jobs";
    if (snapshot.cluster.partitions.empty()) return "the partitions cannot be seen";
    return !snapshot.nodes || snapshot.nodes->empty() ? "the nodes cannot be seen" : "";
}

std::vector<std::string> left_out_of_plan(const Snapshot& snapshot) {
    Snapshot site{.config = snapshot.config};
    std::erase_if(site.config, [&](const Assignment& setting) {
        const std::string key = lower_case(setting.key);
        // These two act when a job is submitted, and so have done their work.
        return among(key, "maxjobcount defmem*") ||
               (key == "overtimelimit" && snapshot.timers &&
                !equal_ignoring_case(setting.value, "UNLIMITED"));
    });
    return settings_left_out(site);
}

void run_plan(const Snapshot& snapshot, const PlanRequest& request, Plan& result) {
    Outset outset = outset_of(snapshot, request);
    const Workload workload = bind_trace(outset.trace, outset.scenario);
    SchedulerState state{outset.scenario, workload.requests, snapshot.taken};
    state.jobs.reserve(outset.trace.jobs.size());
    const std::uint64_t loading = steps_to_load_a_job * outset.trace.jobs.size();
    const LoopRules rules{
        .keeps_priorities = true,
        .horizon = ticks(std::clamp(request.horizon, Seconds{0}, longest_run_time)),
        .budget = request.budget - std::min(loading, request.budget / 2),
        .allowance = allowance};
    StartRecorder recorder{outset, workload.requests, state, request, result.starts};
    const Stop stop = run_events(outset.trace, outset.scenario, workload, state, rules, recorder);
    recorder.close(stop == Stop::budget ? Verdict::beyond_budget : Verdict::beyond_horizon,
                   state.time_at(std::min(state.now, rules.horizon)));
    withdraw_doubtful(snapshot, result.starts);

    result.steps = state.work + loading;
    result.notes = std::move(outset.notes);
    const std::vector<std::string> left_out = workload.requests.left_out();
    result.notes.insert(result.notes.end(), left_out.begin(), left_out.end());
    result.not_modelled = left_out_of_plan(snapshot);
}

}  // namespace

Plan plan(const Snapshot& snapshot, const PlanRequest& request) {
    Plan result{.failure = std::string{lack_for_plan(snapshot)}};
    for (const JobRecord* job : request.wanted) result.starts.push_back({.job = job});
    try {
        if (result.failure.empty()) run_plan(snapshot, request, result);
    } catch (const std::runtime_error& error) {
        result.failure = error.what();
    }
    if (result.failure.empty()) return result;
    for (PlannedStart& start : result.starts) start = {.job = start.job, .why = result.failure};
    return result;
}

}  // namespace fairway::simulator
