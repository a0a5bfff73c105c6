// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/calibration.hpp"

#include <algorithm>

#include "waits/model.hpp"

namespace fairway::waits {

void Calibration::promise(Index job, Time bound) {
    open_.emplace(job, bound + bound_allowance);
    deadlines_.emplace(bound + bound_allowance, job);
}

void Calibration::count(int checks, int misses) {
    for (Counts* const counts : {&all_, &new_}) {
        counts->checks += checks;
        counts->misses += misses;
    }
}

void Calibration::note(const Past::Exit& exit) {
    const auto [first, last] = open_.equal_range(exit.job);
    for (auto promise = first; exit.started && promise != last; ++promise) {
        count(1, exit.time <= promise->second ? 0 : 1);
    }
    open_.erase(first, last);
    // Jobs that are cancelled in time cannot be hits, so those that are cancelled late must not
    // stay misses: the bound would rise at a site where many are.
    const auto passed = static_cast<int>(passed_.erase(exit.job));
    if (!exit.started) count(-passed, -passed);
}

void Calibration::settle(Time now) {
    for (; !deadlines_.empty() && deadlines_.top().first < now; deadlines_.pop()) {
        const auto [deadline, job] = deadlines_.top();
        const auto [first, last] = open_.equal_range(job);
        const auto promise = std::find(first, last, std::pair<const Index, Time>{job, deadline});
        if (promise == last) continue;
        count(1, 1);
        passed_.insert(job);
        open_.erase(promise);
    }
}

double Calibration::Counts::excess() const {
    return misses - (1 - bound_level) * checks;
}

double Calibration::push() const {
    // The record counts as if it began with so many checks that were just right.
    constexpr double prior_checks = 1000;
    constexpr double tolerance = 0.015;
    constexpr double strength = 50;
    const double off = all_.excess() / (all_.checks + prior_checks);
    return std::clamp(strength * (off - std::clamp(off, -tolerance, tolerance)), -1.0, 1.0);
}

double Calibration::adjust() {
    // The shift is a logarithm. A usual day on which a fifth of the bounds fail adds gain / 10.
    // The gain falls as the history grows.
    const double gain = 0.05 + 12.0 / (40 + adjustments_++);
    constexpr double largest_step = 0.15;
    constexpr double lowest = -2;
    // One outage can fail more bounds than months of usual days. To make up for all of them would
    // leave later bounds useless.
    constexpr double highest = 1.5;
    constexpr double fewest_checks = 20;
    constexpr double days_in_mean = 20;

    usual_checks_ = usual_checks_ == 0
                        ? new_.checks
                        : usual_checks_ + (new_.checks - usual_checks_) / days_in_mean;
    owed_ += gain * new_.excess() / std::max(usual_checks_, fewest_checks);
    const double step = std::clamp(owed_, -largest_step, largest_step);
    owed_ -= step;
    shift_ = std::clamp(shift_ + step, lowest, highest);
    new_ = {};
    return shift_ + push();
}

double Calibration::coverage() const {
    return all_.checks == 0 ? 0 : 1 - all_.misses / all_.checks;
}

}  // namespace fairway::waits
