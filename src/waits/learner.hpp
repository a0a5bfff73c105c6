// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>

#include "model/trace.hpp"
#include "waits/model.hpp"

namespace fairway::waits {

inline constexpr std::size_t fewest_to_learn_from = 100;

/// What the model of the day said of a job.
struct Prediction {
    /// A position in the trace.
    Index job = 0;
    Time asked = no_time;
    /// Each job is asked about when it joins the queue, and again now and then while it waits.
    bool is_first = true;
    Inputs inputs{};
    Estimate estimate;
    const Model& model;
};

/// Lives through a trace as a site would that learns each night, and tells `on_prediction` what it
/// would have answered. Each answer depends only on what happened before it.
void backtest(const Trace& trace, const std::function<void(const Prediction&)>& on_prediction);

/// The same, which checks the bound, and then the model of the trace's end. `until` is when the
/// trace was taken, or `no_time` for its last event.
[[nodiscard]] Model learn(const Trace& trace, Time until);

}  // namespace fairway::waits
