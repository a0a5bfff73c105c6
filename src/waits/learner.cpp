// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/learner.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <random>

#include "waits/calibration.hpp"
#include "waits/examples.hpp"
#include "waits/past.hpp"

namespace fairway::waits {
namespace {

/// A bound is claimed after so many checks over so long, if it held so often.
constexpr std::size_t fewest_checks = 300;
constexpr Seconds shortest_history = std::chrono::days{3};
constexpr double least_coverage = 0.85;

/// A partition's state is read afresh for each arrival while it has up to so many jobs. With n
/// times as many it is read at every nth, which keeps the cost of a deep queue linear.
constexpr std::size_t jobs_read_per_arrival = 300;

class Learner {
public:
    Learner(const Trace& trace, std::function<void(const Prediction&)> on_prediction)
        : trace_(trace),
          on_prediction_(std::move(on_prediction)),
          past_(trace),
          next_question_(trace.jobs.size()) {}

    void run(Time until) {
        std::vector<Index> order(trace_.jobs.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](Index job) { return trace_.jobs[job].eligible; });
        for (const Index job : order) {
            if (trace_.jobs[job].eligible <= until) arrive(job);
        }
    }

    Model finish(Time until) && {
        advance(std::max(until, past_.now()));
        publish();
        train();
        const Calibration& checks = calibrations_[just_come];
        model_.cluster = trace_.cluster;
        model_.coverage = checks.coverage();
        model_.has_bound = checks.checked() >= fewest_checks && model_.coverage >= least_coverage &&
                           model_.until - model_.from >= shortest_history;
        return std::move(model_);
    }

private:
    struct Reading {
        std::optional<QueueWalk> walk;
        Time taken = no_time;
        std::size_t arrivals_since = 0;
    };

    void advance(Time now) {
        past_.advance(now, [&](const Past::Exit& exit) {
            if (exit.started) ++started_;
            for (Calibration& calibration : calibrations_) calibration.note(exit);
        });
        for (Calibration& calibration : calibrations_) calibration.settle(now);
    }

    void publish() {
        model_.until = past_.now();
        model_.jobs = started_;
        model_.capacities = past_.capacities();
        model_.run_times = past_.run_times();
        model_.usual_waits = past_.usual_waits();
        for (std::size_t ages = 0; ages < age_classes; ++ages) {
            model_.bound_shifts[ages] = calibrations_[ages].adjust();
        }
    }

    void train() {
        if (started_ < fewest_to_learn_from) return;
        constexpr std::array quantiles{0.5, bound_level};
        std::vector<Forest> forests = grow_forests(examples_.lessons(past_), quantiles);
        model_.median = std::move(forests[0]);
        model_.bound = std::move(forests[1]);
        arrivals_when_trained_ = arrivals_;
    }

    /// The trees cost the most and change the least, so not every night has new ones.
    void publish_and_train() {
        constexpr std::size_t longest_gap = 20'000;
        publish();
        const std::size_t gap = std::min(arrivals_when_trained_ / 12, longest_gap);
        if (arrivals_ - arrivals_when_trained_ >= std::max(gap, fewest_to_learn_from)) train();
    }

    void move_to(Time now) {
        const Time midnight = std::chrono::floor<std::chrono::days>(now);
        if (arrivals_ == 0) model_.from = model_.until = now;
        if (midnight > model_.until) {
            advance(midnight);
            publish_and_train();
        }
        advance(now);
        // A history that is so young would teach nothing if it had to wait for the night.
        if (started_ > 2 * model_.jobs) publish_and_train();
    }

    void ask(Index job, QueueWalk& walk, bool is_first) {
        const Time now = past_.now();
        const SeenJob seen = past_.pending_view(job);
        Inputs inputs = walk.inputs_of(seen);
        past_.describe_elsewhere(job, inputs);
        model_.usual_waits.describe(trace_.names[trace_.jobs[job].partition], seen, inputs);
        const Estimate estimate = model_.estimate(inputs);
        on_prediction_({job, now, is_first, inputs, estimate, model_});
        if (!joins_queue(trace_.jobs[job])) return;
        examples_.add(job, now, inputs);
        if (!model_.median.empty()) {
            calibrations_[age_class_of(inputs)].promise(job,
                                                        now + estimate.bound.value_or(Seconds{0}));
        }

        // Ages that grow about fourfold, and are spread so that the trees see all.
        const double chance = static_cast<double>(random_()) / std::minstd_rand::modulus;
        const double age = std::max(in_seconds(now - seen.eligible), 150.0);
        next_question_[job] =
            seen.eligible + Seconds{std::llround(age * std::exp2(1 + 2 * chance))};
    }

    QueueWalk& walk_of(Index partition) {
        Reading& reading = readings_[partition];
        const bool is_paid_for =
            past_.jobs_in(partition) <= ++reading.arrivals_since * jobs_read_per_arrival;
        if (reading.walk && (reading.taken == past_.now() || !is_paid_for)) return *reading.walk;

        Moment moment = past_.moment_of(partition);
        const auto known = model_.capacities.find(trace_.names[partition]);
        if (known != model_.capacities.end()) moment.capacity = known->second;
        reading.taken = past_.now();
        reading.arrivals_since = 0;
        QueueWalk& walk = reading.walk.emplace(moment, model_.run_times);
        for (const Index job : past_.queue_of(partition)) {
            if (next_question_[job] <= past_.now()) ask(job, walk, false);
            walk.pass(past_.pending_view(job), tasks_in_queue(trace_.jobs[job]));
        }
        return walk;
    }

    void arrive(Index job) {
        const TraceJob& row = trace_.jobs[job];
        if (arrivals_ == 0 || row.eligible > past_.now()) move_to(row.eligible);
        ++arrivals_;
        QueueWalk& walk = walk_of(row.partition);
        ask(job, walk, true);
        if (!joins_queue(row)) return;
        past_.enqueue(job);
        walk.pass(past_.pending_view(job), tasks_in_queue(row));
    }

    const Trace& trace_;
    std::function<void(const Prediction&)> on_prediction_;
    Past past_;
    /// As it was last published. Predictions use nothing newer, as a user's could not.
    Model model_;
    Examples examples_;
    std::array<Calibration, age_classes> calibrations_;
    std::map<Index, Reading> readings_;
    std::vector<Time> next_question_;
    // The same history must give the same model.
    std::minstd_rand random_;
    std::size_t arrivals_ = 0;
    std::size_t arrivals_when_trained_ = 0;
    std::size_t started_ = 0;
};

Time last_event_of(const Trace& trace) {
    Time last = no_time;
    for (const TraceJob& job : trace.jobs) {
        // A job that is set for later is eligible at a time that has not come.
        last = std::max(last, job.recorded_wait < Seconds{0}
                                  ? job.submit
                                  : job.eligible + job.recorded_wait + job.run_time);
    }
    return last;
}

}  // namespace

void backtest(const Trace& trace, const std::function<void(const Prediction&)>& on_prediction) {
    Learner{trace, on_prediction}.run(Time::max());
}

Model learn(const Trace& trace, Time until) {
    if (until == no_time) until = last_event_of(trace);
    Learner learner{trace, [](const Prediction&) {}};
    learner.run(until);
    return std::move(learner).finish(until + Seconds{1});
}

}  // namespace fairway::waits
