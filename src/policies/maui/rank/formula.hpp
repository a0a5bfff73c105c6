// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/cluster.hpp"
#include "model/job.hpp"
#include "policies/maui/rank/rules.hpp"

namespace fairway::maui {

/// What the formula reads besides the job's own request.
struct FormulaInputs {
    JobEntries entries{};
    /// False while no window has any usage, which makes fair share 0.
    bool has_usage = false;
    ByKind<double> used_percent{};
    Seconds wait{0};
    /// At least a second.
    Seconds limit{1};
    double equivalents = 0;
    double bypasses = 0;
    double user_processors = 0;
    double user_jobs = 0;
};

/// The formula, step by step.
struct FormulaSteps {
    /// Before their caps.
    ByFactor<double> values{};
    /// With what the job's QOS and group change.
    ByFactor<double> weights{};
    /// Each is the sum of its factors' weights times their capped values, before its own cap.
    ByComponent<double> components{};
    double sum = 0;
};

[[nodiscard]] constexpr double capped(double value, const Weighting& weighting) {
    return weighting.cap > 0 && value > weighting.cap ? weighting.cap : value;
}

[[nodiscard]] FormulaSteps work_out(const Rules& rules, const Job& job, const FormulaInputs& facts);

/// The cluster's processors times the job's largest part of its processors, memory or disk.
[[nodiscard]] double processor_equivalents(const Job& job, const Capacity& capacity);

/// What jobs are ordered by: `sum` cut to a whole number, raised to 1 unless negatives are
/// enabled, and moved by the job's nice value and site factor.
[[nodiscard]] double standing_of(const Rules& rules, const Job& job, double sum);

/// What the job's nice value and site factor add.
[[nodiscard]] constexpr double adjustment(const Job& job) {
    return static_cast<double>(job.site) - job.nice;
}

}  // namespace fairway::maui
