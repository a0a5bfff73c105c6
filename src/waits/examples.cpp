// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/examples.hpp"

#include <algorithm>
#include <cmath>

#include "waits/model.hpp"

namespace fairway::waits {
namespace {

constexpr std::size_t most_examples = 40000;
/// The time in which an example loses all but 1/e of its weight.
constexpr double memory_seconds = 240 * 86400;

/// A thousand tasks of one array teach little more than a few. This goes by the inputs alone, so
/// it does not bend what is learned for them.
double weight_of(const Inputs& inputs) {
    const double own_ahead = inputs[input::of(input::its_user, input::of_group::ahead)];
    constexpr double weight_of_repeat = 0.3;
    return (age_class_of(inputs) == just_come ? 1 : weight_of_repeat) /
           std::sqrt(1 + own_ahead / 10);
}

}  // namespace

void Examples::add(Index job, Time asked, const Inputs& inputs) {
    // Weighted sampling without replacement (Efraimidis and Spirakis), on a logarithmic scale.
    const double chance = static_cast<double>(random_()) / std::minstd_rand::modulus;
    const double claim = in_seconds(asked.time_since_epoch()) / memory_seconds +
                         std::log(weight_of(inputs) / -std::log(chance));
    std::size_t place = examples_.size();
    if (place < most_examples) {
        examples_.emplace_back();
    } else {
        if (claim <= claims_.top().first) return;
        place = claims_.top().second;
        claims_.pop();
    }
    examples_[place] = {job, asked, inputs};
    claims_.emplace(claim, place);
}

std::vector<Lesson> Examples::lessons(const Past& past) const {
    // Below this weight an example was kept by luck, and stands for others that were not.
    const double least_weight =
        examples_.size() < most_examples
            ? 0
            : std::exp(claims_.top().first -
                       in_seconds(past.now().time_since_epoch()) / memory_seconds);
    std::vector<Lesson> all;
    for (const auto& [job, asked, inputs] : examples_) {
        const auto exit = past.exit_of(job);
        const Seconds age = past.now() - asked;
        if (exit ? !exit->started : age <= Seconds{0}) continue;
        // To leave out those that still wait would hide the longest waits. Such a job is taken to
        // be half way, unless it was planned for later than that.
        const Seconds planned{std::llround(inputs[input::plan_on_run_times])};
        const Seconds wait = exit ? exit->time - asked : std::max(2 * age, planned);
        const double weight = weight_of(inputs) * std::exp(-in_seconds(age) / memory_seconds);
        all.push_back(lesson_of(inputs, wait, static_cast<float>(std::max(weight, least_weight))));
    }
    return all;
}

}  // namespace fairway::waits
