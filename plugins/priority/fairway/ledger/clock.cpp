// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/clock.hpp"

#include <ctime>
#include <utility>

#include "core/reset.hpp"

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

Time reset_boundary(ResetPeriod period, Time time) {
    const std::time_t epoch = to_epoch(time);
    std::tm local{};
    if (localtime_r(&epoch, &local) == nullptr) return no_time;
    const chrono::local_days today{chrono::year{local.tm_year + 1900} / (local.tm_mon + 1) /
                                   local.tm_mday};
    const auto first_day = period_start(period, today);
    if (!first_day) return no_time;

    // Daylight saving can skip a midnight or repeat it, and mktime may then give either side. So
    // search for the first second that has the date.
    const auto has_begun = [&](std::time_t at) {
        localtime_r(&at, &local);
        return chrono::local_seconds{Seconds{at + local.tm_gmtoff}} >= *first_day;
    };
    std::time_t before = Seconds{(*first_day - chrono::days{1}).time_since_epoch()}.count();
    std::time_t after = before + Seconds{chrono::days{2}}.count();
    while (after - before > 1) {
        const std::time_t middle = before + (after - before) / 2;
        (has_begun(middle) ? after : before) = middle;
    }
    return from_epoch(after);
}

}  // namespace fairway::plugin
