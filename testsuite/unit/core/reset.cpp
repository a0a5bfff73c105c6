// SPDX-License-Identifier: GPL-2.0-or-later
#include <cstdlib>
#include <ctime>
#include <set>

#include "ledger/clock.hpp"
#include "support/check.hpp"

namespace fairway::test {
namespace {

using namespace std::chrono;
using plugin::reset_boundary;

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
