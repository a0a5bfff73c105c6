// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/score.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "waits/learner.hpp"
#include "waits/past.hpp"

namespace fairway::waits {

void Score::add(double median, double bound, Seconds wait) {
    const double beyond = in_seconds(wait) - bound;
    ++count_;
    errors_ += std::abs(in_seconds(wait) - median);
    held_ += beyond <= in_seconds(bound_allowance) ? 1 : 0;
    losses_ += std::max(bound_level * beyond, (bound_level - 1) * beyond);
}

double Score::mean(double sum) const {
    return count_ > 0 ? sum / static_cast<double>(count_)
                      : std::numeric_limits<double>::quiet_NaN();
}

BacktestResult score_backtest(const Trace& trace) {
    BacktestResult result{.estimates = std::vector<Estimate>(trace.jobs.size())};
    backtest(trace, [&](const Prediction& prediction) {
        const Estimate& estimate = prediction.estimate;
        if (prediction.is_first) result.estimates[prediction.job] = estimate;
        const TraceJob& job = trace.jobs[prediction.job];
        if (prediction.job < trace.jobs.size() / 10 || !has_started(job)) return;

        Scores& scores = prediction.is_first ? result.on_arrival : result.while_waiting;
        const Seconds wait = job.eligible + job.recorded_wait - prediction.asked;
        const double planned = prediction.inputs[input::plan_on_limits];
        scores.starts_now.add(0, 0, wait);
        scores.plan_on_limits.add(planned, planned, wait);
        scores.learned.add(in_seconds(estimate.median),
                           in_seconds(estimate.bound.value_or(estimate.median)), wait);
    });
    return result;
}

}  // namespace fairway::waits
