// SPDX-License-Identifier: GPL-2.0-or-later
// A model is of use only if a snapshot gives it the inputs that it learned from.
#include <algorithm>
#include <random>

#include "support/check.hpp"
#include "waits/learner.hpp"
#include "waits/predictor.hpp"

namespace fairway::waits::agreement {
namespace {

constexpr Time origin = from_epoch(1'700'000'000);

/// Names 1 and 2 are partitions. Some jobs get more than they asked for, and some come in threes.
Trace seeded_trace() {
    Trace trace{.names = {"", "cpu", "gpu", "ana", "ben", "lab", "dev"},
                .resources = {{.cpus = 1, .memory_mb = 100},
                              {.cpus = 4, .memory_mb = 900},
                              {.cpus = 8, .gpus = 1, .memory_mb = 500},
                              {.cpus = 16, .gpus = 2, .memory_mb = 500}}};
    std::minstd_rand random{7};
    const auto below = [&](unsigned count) { return static_cast<Index>(random() % count); };
    for (Time now = origin; trace.jobs.size() < 130;) {
        now += Seconds{1 + below(5000)};
        const Index asked = below(3);
        TraceJob job{.user = 3 + below(2),
                     .account = 5 + below(2),
                     .partition = 1 + asked / 2,
                     .qos = below(2),
                     .resources = asked == 1 ? 1 : asked + below(2),
                     .submit = now - Seconds{below(100)},
                     .eligible = now,
                     .time_limit = Seconds{7200 << below(3)},
                     .requested = asked};
        for (Index tasks = below(4) == 0 ? 3 : 1; tasks > 0; --tasks) {
            job.recorded_wait = Seconds{below(3) * below(15000)};
            job.run_time = Seconds{below(7200)};
            job.progress = below(10) == 0 ? Progress::withdrawn : Progress::ended;
            trace.jobs.push_back(job);
        }
    }
    return trace;
}

JobRecord record_of(const Trace& trace, Index at, bool runs) {
    const TraceJob& row = trace.jobs[at];
    const Resources& size = trace.resources[runs ? row.resources : row.requested];
    return {.job = {.id = 100 + at,
                    .partition = row.partition - 1,
                    .qos = row.qos,
                    .state = runs ? JobState::running : JobState::eligible,
                    .submit = row.submit,
                    .eligible = row.eligible,
                    .start = runs ? row.eligible + row.recorded_wait : no_time,
                    .time_limit = row.time_limit},
            .tres = {size.cpus, size.memory_mb, 0, 1, 0, size.gpus},
            .user = trace.names[row.user],
            .account = trace.names[row.account],
            .priority = 1};
}

Snapshot empty_site(Time now) {
    Snapshot snapshot{.taken = now};
    snapshot.cluster.tres.emplace_back("gres/gpu");
    snapshot.cluster.partitions = {{.name = "cpu"}, {.name = "gpu"}};
    return snapshot;
}

/// What the controller would have shown, newest first, with a held job that must not count.
Snapshot snapshot_before(const Trace& trace, const Prediction& prediction) {
    const Time now = prediction.asked;
    Snapshot snapshot = empty_site(now);
    snapshot.jobs.push_back(record_of(trace, 0, false));
    snapshot.jobs.back().hold = Hold::user;
    for (Index at = 0; at < trace.jobs.size(); ++at) {
        const TraceJob& job = trace.jobs[at];
        if (prediction.is_first ? at >= prediction.job : job.eligible >= now) break;
        const Time start = job.eligible + job.recorded_wait;
        const bool ran = job.progress == Progress::ended;
        if (start + (ran ? job.run_time : Seconds{0}) < now) continue;
        snapshot.jobs.push_back(record_of(trace, at, start < now));
    }
    std::ranges::reverse(snapshot.jobs);
    return snapshot;
}

Inputs inputs_in(const Model& model, const Snapshot& snapshot, const Question& question) {
    Inputs result{};
    for_each_inputs(model, snapshot, {&question, 1},
                    [&](Index /*question*/, const Inputs& inputs) { result = inputs; });
    return result;
}

void expect_same(const Inputs& actual, const Inputs& expected) {
    for (std::size_t at = 0; at < input::count; ++at) {
        if (std::abs(actual[at] - expected[at]) <= 1e-5 * std::abs(expected[at])) continue;
        ck_abort_msg("input %zu is %g, expected %g", at, actual[at], expected[at]);
    }
}

}  // namespace

SCENARIO(a_snapshot_gives_the_inputs_of_the_same_moment_in_a_trace) {
    const Trace trace = seeded_trace();
    std::array<int, 2> compared{};
    backtest(trace, [&](const Prediction& prediction) {
        const Model& model = prediction.model;
        if (model.capacities.size() < 2) return;
        const Snapshot snapshot = snapshot_before(trace, prediction);
        const JobRecord unsubmitted = record_of(trace, prediction.job, false);
        const auto is_it = [&](const JobRecord& job) { return job.job.id == unsubmitted.job.id; };
        const JobRecord& asked =
            prediction.is_first ? unsubmitted : *std::ranges::find_if(snapshot.jobs, is_it);
        expect_same(inputs_in(model, snapshot, {&asked}), prediction.inputs);
        ++compared[prediction.is_first ? 0 : 1];
    });
    ck_assert_int_gt(compared[0], 100);
    ck_assert_int_gt(compared[1], 30);
}

SCENARIO(an_array_counts_as_its_tasks) {
    const Trace trace = seeded_trace();
    const Model model{.capacities = {{"cpu", {8, 0, 9000}}}};
    JobRecord task = record_of(trace, 0, false);
    task.job.partition = 0;
    task.job.time_limit = Seconds{3600};
    task.tres = {4, 100};
    Snapshot apart = empty_site(task.job.eligible + Seconds{60});
    Snapshot whole = apart;
    apart.jobs.assign(7, task);
    task.job.tasks = 7;
    whole.jobs = {task};

    const Inputs last = inputs_in(model, whole, {whole.jobs.data(), 6});
    expect_same(last, inputs_in(model, apart, {&apart.jobs.back()}));
    // Two run at a time, so the seventh is in the fourth hour.
    ck_assert_float_eq(last[input::plan_on_limits], 3 * 3600);
    ck_assert_float_eq(inputs_in(model, whole, {&task, 1})[input::plan_on_limits], 4 * 3600);
}

SCENARIO(a_job_takes_the_best_partition_that_the_model_knows) {
    Model model{.capacities = {{"cpu", {4, 0, 0}}}};
    Snapshot site = empty_site(origin);
    JobRecord job{.job = {.partition = 0, .time_limit = Seconds{3600}}, .tres = {4}, .priority = 1};
    site.jobs = {job};
    JobRecord elsewhere = job;
    elsewhere.job.partition = 1;
    job.placements = {{.partition = 0}, {.partition = 1}};
    const std::array questions{Question{&job}, Question{&elsewhere}};

    // Without trees, a model answers with the plan.
    const auto answers = predict(model, site, questions);
    const Estimate first = answers[0].value_or(Estimate{});
    ck_assert(first.median == Seconds{3600} && !first.bound && !answers[1]);
    model.capacities["gpu"] = {4, 0, 0};
    model.has_bound = true;
    ck_assert(predict(model, site, questions)[0].value_or(first).bound == Seconds{0});
}

}  // namespace fairway::waits::agreement
