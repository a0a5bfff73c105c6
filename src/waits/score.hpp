// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <vector>

#include "model/trace.hpp"
#include "waits/model.hpp"

namespace fairway::waits {

/// How well one way of predicting did. Errors are means, in seconds.
class Score {
public:
    void add(double median, double bound, Seconds wait);

    [[nodiscard]] std::size_t count() const { return count_; }
    /// The absolute error of the median. These three are NaN if nothing was added.
    [[nodiscard]] double error() const { return mean(errors_); }
    /// How often the bound held.
    [[nodiscard]] double coverage() const { return mean(held_); }
    /// The pinball loss of the bound, which is least for the true quantile.
    [[nodiscard]] double pinball() const { return mean(losses_); }

private:
    [[nodiscard]] double mean(double sum) const;

    std::size_t count_ = 0;
    double errors_ = 0;
    double held_ = 0;
    double losses_ = 0;
};

struct Scores {
    Score starts_now;
    Score plan_on_limits;
    Score learned;
};

struct BacktestResult {
    /// Indexed like the trace's jobs: what each was told when it joined the queue.
    std::vector<Estimate> estimates;
    /// For the jobs that started, but for the first tenth of the trace.
    Scores on_arrival;
    /// The same jobs, asked about again while they waited.
    Scores while_waiting;
};

[[nodiscard]] BacktestResult score_backtest(const Trace& trace);

}  // namespace fairway::waits
