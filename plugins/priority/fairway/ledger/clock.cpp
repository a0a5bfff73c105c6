// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/clock.hpp"

#include <ctime>
#include <utility>

namespace fairway::plugin {
namespace {

namespace chrono = std::chrono;

chrono::nanoseconds read_clock(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return Seconds{now.tv_sec} + chrono::nanoseconds{now.tv_nsec};
}

/// A thread that was preempted between two readings would see a step that never was.
constexpr chrono::milliseconds longest_reading{100};

/// When the wall clock says the machine booted. It changes only when that clock is set.
chrono::nanoseconds apparent_boot_time() {
    for (;;) {
        const auto before = uptime();
        const auto wall = read_clock(CLOCK_REALTIME);
        if (uptime() - before < longest_reading) return wall - before;
    }
}

}  // namespace

Time wall_time() {
    return from_epoch(std::time(nullptr));
}

chrono::nanoseconds uptime() {
    return read_clock(CLOCK_BOOTTIME);
}

chrono::nanoseconds thread_time() {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

StepDetector::StepDetector() : last_call_(uptime()), boot_time_(apparent_boot_time()) {}

ClockStep StepDetector::step() {
    const auto previous_call = std::exchange(last_call_, uptime());
    const auto boot_time = apparent_boot_time();
    if (chrono::abs(boot_time - boot_time_) < Seconds{2}) return {};
    const auto size = chrono::round<Seconds>(boot_time - boot_time_);
    boot_time_ += size;
    return {size, Time{chrono::floor<Seconds>(boot_time + previous_call - longest_reading)}};
}

}  // namespace fairway::plugin
