// SPDX-License-Identifier: GPL-2.0-or-later
#include <cstdlib>
#include <ctime>
#include <set>

#include "engine/cycle.hpp"
#include "support/check.hpp"

namespace fairway::test {
namespace {

using namespace std::chrono;

/// Each test runs in a process of its own. A POSIX rule needs no zone files.
void use_zone(const char* rule) {
    setenv("TZ", rule, /*replace=*/1);
    tzset();
}

constexpr Time utc(year_month_day date, int hour) {
    return sys_days{date} + hours{hour};
}

SCENARIO(a_reset_period_begins_at_local_midnight_on_either_side_of_daylight_saving) {
    use_zone("CET-1CEST,M3.5.0,M10.5.0/3");
    const Time summer = utc(2024y / March / 31, 12);
    ck_assert(reset_boundary(ResetPeriod::daily, summer) == utc(2024y / March / 30, 23));
    ck_assert(reset_boundary(ResetPeriod::weekly, summer) == utc(2024y / March / 30, 23));
    ck_assert(reset_boundary(ResetPeriod::yearly, summer) == utc(2023y / December / 31, 23));
    const Time winter = utc(2024y / October / 31, 12);
    ck_assert(reset_boundary(ResetPeriod::monthly, winter) == utc(2024y / September / 30, 22));
    ck_assert(reset_boundary(ResetPeriod::quarterly, winter) == utc(2024y / September / 30, 22));
    ck_assert(reset_boundary(ResetPeriod::none, winter) == no_time);
    ck_assert(reset_boundary(ResetPeriod::now, winter) == no_time);
}

SCENARIO(reset_periods_begin_on_their_calendar_dates) {
    use_zone("UTC0");
    const Time friday = utc(2024y / November / 15, 9);
    ck_assert(reset_boundary(ResetPeriod::daily, friday) == utc(2024y / November / 15, 0));
    ck_assert(reset_boundary(ResetPeriod::weekly, friday) == utc(2024y / November / 10, 0));
    ck_assert(reset_boundary(ResetPeriod::monthly, friday) == utc(2024y / November / 1, 0));
    ck_assert(reset_boundary(ResetPeriod::quarterly, friday) == utc(2024y / October / 1, 0));
    ck_assert(reset_boundary(ResetPeriod::yearly, friday) == utc(2024y / January / 1, 0));
}

SCENARIO(a_cycle_resets_once_at_the_boundary_and_keeps_what_ran_after_it) {
    use_zone("<+02>-2");
    const Time midnight = utc(2024y / May / 6, 22);
    CycleClock clock{midnight - hours{1}, midnight - days{1}};
    const CycleSpan first = clock.advance(midnight + minutes{5}, {}, ResetPeriod::daily);
    ck_assert(first.reset_at() == midnight && first.kept() == 0);
    EXPECT_NEAR(first.counted(midnight - hours{1}, first.until()).plain, 300.0, 0.0);
    EXPECT_NEAR(first.counted(midnight - hours{1}, midnight - minutes{1}).plain, 0.0, 0.0);

    // The clock is set back before midnight, and passes it again.
    ck_assert(!clock.advance(midnight - minutes{5}, {}, ResetPeriod::daily).resets());
    ck_assert(!clock.advance(midnight + minutes{5}, {}, ResetPeriod::daily).resets());
    ck_assert(clock.advance(midnight + days{1}, {}, ResetPeriod::daily).resets());
}

SCENARIO(a_reset_dated_years_ahead_does_not_block_the_next) {
    use_zone("UTC0");
    const Time noon = utc(2024y / May / 6, 12);
    CycleClock clock{noon, noon + years{5}};
    ck_assert(!clock.advance(noon + hours{1}, {}, ResetPeriod::daily).resets());
    ck_assert(clock.advance(noon + days{1}, {}, ResetPeriod::daily).resets());
}

SCENARIO(a_midnight_that_is_skipped_or_repeated_starts_one_day) {
    use_zone("CST5CDT,M3.2.0/0,M11.1.0/1");
    ck_assert(reset_boundary(ResetPeriod::daily, utc(2024y / March / 10, 20)) ==
              utc(2024y / March / 10, 5));
    for (const int hour : {4, 5, 20}) {
        ck_assert(reset_boundary(ResetPeriod::daily, utc(2024y / November / 3, hour)) ==
                  utc(2024y / November / 3, 4));
    }
}

SCENARIO(a_year_has_one_reset_for_each_period_in_any_zone) {
    for (const char* const zone :
         {"UTC0", "CET-1CEST,M3.5.0,M10.5.0/3", "CST5CDT,M3.2.0/0,M11.1.0/1",
          "<-04>4<-03>,M9.1.6/24,M4.1.6/24", "<+13>-13", "<-11>11"}) {
        use_zone(zone);
        for (const auto& [period, count] : {std::pair{ResetPeriod::daily, 366U},
                                            {ResetPeriod::weekly, 53U},
                                            {ResetPeriod::monthly, 12U},
                                            {ResetPeriod::quarterly, 4U}}) {
            const Time first = reset_boundary(ResetPeriod::yearly, utc(2024y / June / 1, 0));
            std::set<Time> boundaries;
            bool in_order = true;
            for (Time at = first; at < first + days{366}; at += hours{1}) {
                const Time boundary = reset_boundary(period, at);
                boundaries.insert(boundary);
                in_order = in_order && boundary <= at && boundary == *boundaries.rbegin();
            }
            ck_assert_msg(in_order && boundaries.size() == count, "%s: %zu for %u", zone,
                          boundaries.size(), count);
        }
    }
}

}  // namespace
}  // namespace fairway::test
