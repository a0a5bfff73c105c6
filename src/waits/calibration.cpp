// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/calibration.hpp"

#include <algorithm>

#include "waits/model.hpp"

namespace fairway::waits {

void Calibration::promise(Index job, Time bound) {
    open_.emplace(job, bound + bound_allowance);
    deadlines_.emplace(bound + bound_allowance, job);
}

void Calibration::count(bool held) {
    ++checked_;
    ++new_checks_;
    if (held) return;
    ++missed_;
    ++new_misses_;
}

void Calibration::note(const Past::Exit& exit) {
    const auto [first, last] = open_.equal_range(exit.job);
    for (auto promise = first; promise != last; ++promise) {
        const bool in_time = exit.time <= promise->second;
        // A job that was cancelled in time shows nothing.
        if (exit.started || !in_time) count(in_time);
    }
    open_.erase(first, last);
}

void Calibration::settle(Time now) {
    for (; !deadlines_.empty() && deadlines_.top().first < now; deadlines_.pop()) {
        const auto [deadline, job] = deadlines_.top();
        const auto [first, last] = open_.equal_range(job);
        const auto promise = std::find(first, last, std::pair<const Index, Time>{job, deadline});
        if (promise == last) continue;
        count(false);
        open_.erase(promise);
    }
}

double Calibration::adjust() {
    // The shift is a logarithm. A usual day on which a fifth of the bounds fail adds gain / 10.
    // The gain falls as the history grows.
    const double gain = 0.1 + 15.0 / (40 + adjustments_++);
    constexpr double largest_step = 0.15;
    constexpr double lowest = -2;
    constexpr double highest = 3;
    constexpr double fewest_checks = 20;
    constexpr double days_in_mean = 20;

    usual_checks_ = usual_checks_ == 0
                        ? new_checks_
                        : usual_checks_ + (new_checks_ - usual_checks_) / days_in_mean;
    owed_ += gain * (new_misses_ - (1 - bound_level) * new_checks_) /
             std::max(usual_checks_, fewest_checks);
    const double step = std::clamp(owed_, -largest_step, largest_step);
    owed_ -= step;
    shift_ = std::clamp(shift_ + step, lowest, highest);
    new_checks_ = new_misses_ = 0;
    return shift_;
}

double Calibration::coverage() const {
    return checked_ == 0 ? 0 : 1 - static_cast<double>(missed_) / static_cast<double>(checked_);
}

}  // namespace fairway::waits
