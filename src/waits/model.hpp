// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "waits/inputs.hpp"
#include "waits/run_times.hpp"
#include "waits/seen_job.hpp"
#include "waits/trees.hpp"
#include "waits/usual_waits.hpp"

namespace fairway::waits {

/// How often the bound is meant to hold.
inline constexpr double bound_level = 0.9;
/// A job that starts no later than this after its bound has kept to it.
inline constexpr Seconds bound_allowance{60};

/// How much longer a job waits.
struct Estimate {
    Seconds median{0};
    /// Unset if the model claims none.
    std::optional<Seconds> bound;
};

/// The bound is kept honest apart for jobs that have just come, and for those that have waited.
enum AgeClass : std::size_t { just_come, has_waited, age_classes };

[[nodiscard]] AgeClass age_class_of(const Inputs& inputs);

/// What a site's history teaches. Nothing in it belongs to a user, an account, a QOS or a job.
struct Model {
    /// Empty if the history did not say.
    std::string cluster;
    /// The history that it learned from, and the jobs that started in that.
    Time from = no_time;
    Time until = no_time;
    std::size_t jobs = 0;
    /// Whether the bound was tried on enough of them, and held; and how often it did.
    bool has_bound = false;
    double coverage = 0;

    /// By partition; the one name is empty if the history had none.
    std::map<std::string, Amounts, std::less<>> capacities;
    RunTimes run_times;
    UsualWaits usual_waits;
    /// Both are empty if there were too few jobs.
    Forest median;
    Forest bound;
    /// Added to what `bound` gives.
    std::array<double, age_classes> bound_shifts{};

    /// It always has a bound, even one that should not be claimed.
    [[nodiscard]] Estimate estimate(const Inputs& inputs) const;
};

/// What the trees should learn from a job that had `inputs`, and then waited for `wait`.
[[nodiscard]] Lesson lesson_of(const Inputs& inputs, Seconds wait, float weight);

}  // namespace fairway::waits
