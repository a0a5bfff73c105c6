// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/cycle.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "support/property.hpp"

namespace fairway::test {
namespace {

constexpr Time opening = from_epoch(1'700'000'000);
constexpr HalfLife one_hour{std::chrono::hours{1}};

/// The root, an account, and its two users.
ShareTree two_users(Usage first, Usage second) {
    return {{.usage = first + second},
            {.parent = 0, .usage = first + second},
            {.parent = 1, .usage = first, .is_user = true},
            {.parent = 1, .usage = second, .is_user = true}};
}

SCENARIO(a_cycle_halves_old_usage_and_adds_new_usage_to_every_account_above) {
    ShareTree tree = two_users(1000, 600);
    CycleClock clock{opening, opening};
    const CycleSpan span = clock.advance(opening + one_hour.length, one_hour, ResetPeriod::none);
    UsageBook book{tree.size()};
    book.charge(2, {.rate = 10}, span.counted(opening, span.until()).decayed);
    book.settle(tree, span);

    const Usage added = 10 * 3600 * 0.5 / std::numbers::ln2;
    EXPECT_NEAR(tree[2].usage, 500 + added, 1e-9);
    EXPECT_NEAR(tree[3].usage, 300.0, 1e-9);
    EXPECT_NEAR(tree[0].usage, 800 + added, 1e-9);
    EXPECT_NEAR(book.row(0)[UsageBook::usage_column], 0.0, 0.0);
}

SCENARIO(the_usage_factor_scales_billed_usage_wall_time_and_each_tres) {
    UsageBook book{1, 2};
    const std::array<std::uint64_t, 3> tres{4, 1024, 7};
    book.charge(0, {.rate = 6, .usage_factor = 2, .tres = tres}, 100);
    ck_assert(std::ranges::equal(book.row(0), std::array{1200.0, 200.0, 800.0, 204800.0}));
}

SCENARIO(a_reset_takes_the_charge_of_a_run_that_ended_and_it_is_owed_again) {
    const Time reset = opening + Seconds{100};
    const CycleSpan span{opening, opening + Seconds{300}, reset, {}};
    const RunTime owed = span.still_owed(opening, opening + Seconds{250});
    ck_assert(owed.decayed == 150 && owed.plain == 150);
}

/// As the plugin charges a job: by each cycle while it runs, at once when it ends, and with a
/// correction by the next cycle.
PROPERTY(a_run_costs_its_integral_wherever_the_cycles_fall) {
    const Time start = opening + Seconds{*rc::gen::inRange(0, 5000)};
    const Time end = start + Seconds{*rc::gen::inRange(1, 5000)};
    ShareTree tree = two_users(0, 0);
    UsageBook book{tree.size()};
    CycleClock clock{opening, opening};
    while (clock.decayed_to < end) {
        const Time from = std::max(clock.decayed_to, start);
        const Time now = clock.decayed_to + Seconds{*rc::gen::inRange(1, 3000)};
        if (end <= now) add_usage(tree, 3, accrued(8, end - from, one_hour));
        const CycleSpan span = clock.advance(now, one_hour, ResetPeriod::none);
        const RunTime due = end <= now ? span.still_owed(from, end) : span.counted(from, now);
        book.charge(3, {.rate = 8}, due.decayed);
        book.settle(tree, span);
    }

    const auto left_of = [&](Time at) {
        return std::exp2(in_seconds(at - clock.decayed_to) / 3600);
    };
    const Usage integral = 8 * 3600 / std::numbers::ln2 * (left_of(end) - left_of(start));
    RC_ASSERT(std::abs(tree[0].usage - integral) <= 1e-9 * integral);
    RC_ASSERT(tree[2].usage == 0);
}

}  // namespace
}  // namespace fairway::test
