// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/model.hpp"

#include <algorithm>
#include <cmath>

namespace fairway::waits {
namespace {

constexpr Seconds longest_estimate = std::chrono::years{5};

/// Beyond `credible` it grows only as its square root.
Seconds wait_at(double value, double credible) {
    const double wait = std::clamp(off_scale(value), 0.0, in_seconds(longest_estimate));
    return Seconds{std::llround(std::min(wait, std::sqrt(wait * credible)))};
}

/// The longest median that is taken as the trees give it. What they know of waits of weeks mostly
/// comes from one or two bursts, and the next burst is seldom like those. So such a wait needs a
/// sign in the present: jobs that waited about as long, or nodes that stay taken.
double credible_wait(const Inputs& inputs) {
    using namespace input;
    constexpr float three_days = 3 * 86400;
    return std::max({three_days, inputs[alone_on_run_times],
                     2 * inputs[of(everyone, of_group::mean_wait)],
                     2 * inputs[of(its_user, of_group::mean_wait)]});
}

/// Trees give nothing beyond what they have seen. This is near 0 in an ordinary queue, and goes on
/// rising with a backlog, a burst or an age that is greater than ever.
double first_guess(const Inputs& inputs) {
    using namespace input;
    const double backlog_days = inputs[of(everyone, of_group::work_ahead)] / 86400.0;
    const double own_ahead = inputs[of(its_user, of_group::ahead)];
    const double waited_days =
        std::max(inputs[age], inputs[of(its_user, of_group::mean_age)]) / 86400.0;
    return 2.0 / 3 * std::log1p(backlog_days / 2) + std::log1p(own_ahead / 40) / 3 +
           0.4 * std::log1p(2 * waited_days);
}

}  // namespace

AgeClass age_class_of(const Inputs& inputs) {
    constexpr float young = 300;
    return inputs[input::age] < young ? just_come : has_waited;
}

Estimate Model::estimate(const Inputs& inputs) const {
    const bool has_trees = !median.empty();
    const double middle = has_trees ? first_guess(inputs) + sum_of(median, inputs)
                                    : on_scale(inputs[input::plan_on_run_times]);
    const double upper = has_trees ? first_guess(inputs) + sum_of(bound, inputs)
                                   : on_scale(inputs[input::plan_on_limits]);
    const double credible = credible_wait(inputs);
    return {wait_at(middle, credible),
            wait_at(std::max(middle, upper + bound_shifts[age_class_of(inputs)]), 3 * credible)};
}

Lesson lesson_of(const Inputs& inputs, Seconds wait, float weight) {
    return {&inputs, static_cast<float>(first_guess(inputs)),
            static_cast<float>(on_scale(in_seconds(wait))), weight};
}

}  // namespace fairway::waits
