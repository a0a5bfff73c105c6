// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/reset.hpp"

#include <algorithm>
#include <chrono>

namespace fairway {
namespace {

namespace chrono = std::chrono;

chrono::local_days first_day_of(ResetPeriod period, chrono::local_days date) {
    const chrono::year_month_day civil{date};
    const auto first_of = [&](unsigned months) {
        const unsigned month = (static_cast<unsigned>(civil.month()) - 1) / months * months + 1;
        return chrono::local_days{civil.year() / chrono::month{month} / 1};
    };
    switch (period) {
        case ResetPeriod::weekly: return date - (chrono::weekday{date} - chrono::Sunday);
        case ResetPeriod::monthly: return first_of(1);
        case ResetPeriod::quarterly: return first_of(3);
        case ResetPeriod::yearly: return first_of(12);
        default: return date;
    }
}

}  // namespace

Time reset_boundary(ResetPeriod period, Time time, TimeZone zone) {
    if (period == ResetPeriod::none || period == ResetPeriod::now) return no_time;
    const auto date_at = [&](Time at) {
        return chrono::local_days{chrono::floor<chrono::days>(at + zone(at)).time_since_epoch()};
    };
    const chrono::local_days first_day = first_day_of(period, date_at(time));

    // Daylight saving can skip a midnight or repeat it. So take midnight by the clocks of the day
    // before and of the day after, and of those the first that has the date.
    const Time midnight{first_day.time_since_epoch()};
    const Time by_old_clocks = midnight - zone(midnight - chrono::days{1});
    const Time by_new_clocks = midnight - zone(midnight + chrono::days{1});
    const auto [earlier, later] = std::minmax(by_old_clocks, by_new_clocks);
    return date_at(earlier) >= first_day ? earlier : later;
}

}  // namespace fairway
