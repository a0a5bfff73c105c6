// SPDX-License-Identifier: GPL-2.0-or-later

#include "state/recovery.hpp"

#include "support/check.hpp"

namespace fairway::state::recovery_test {

using std::chrono::minutes;

constexpr Time noon = std::chrono::sys_days{std::chrono::year{2030} / 6 / 1} + minutes{720};
constexpr Time last_reset = noon - minutes{720};
constexpr Time now = noon + minutes{60};

/// slurmctld saved its usage at 11:57, and stock's last cycle was at noon.
Found left_by_stock() {
    return {.stamp = DecayStamp{noon, last_reset}, .usage_file = {noon - minutes{3}, 1}};
}

/// The same times, under Fairway, with a checkpoint from 11:30.
Found left_by_a_crash() {
    Found found = left_by_stock();
    found.checkpoint = Checkpoint{.tick = {.stamp = {noon - minutes{30}, last_reset}}};
    found.journal.last_tick = Tick{.stamp = {noon, last_reset},
                                   .previous_stamp = {noon - minutes{5}, last_reset},
                                   .usage_file = found.usage_file,
                                   .previous_total = 900,
                                   .total = 1000};
    return found;
}

SCENARIO(a_first_start_charges_from_now_and_complains_of_nothing) {
    const Recovery plan = plan_recovery({}, 0, now);
    ck_assert(!plan.restore && plan.errors.empty());
    ck_assert(plan.horizon == now && plan.decayed_to == now && plan.last_reset == now);
}

SCENARIO(after_stock_was_killed_jobs_are_charged_from_the_last_save_of_usage) {
    const Recovery plan = plan_recovery(left_by_stock(), 500, now);
    ck_assert(!plan.restore && plan.errors.empty());
    ck_assert(plan.horizon == noon - minutes{3} && plan.last_reset == last_reset);
}

SCENARIO(an_impossible_stamp_is_logged_and_the_usage_file_dates_the_history) {
    for (const Time bad : {no_time, from_epoch(1), from_epoch(-1), now + minutes{600}}) {
        Found found = left_by_stock();
        found.stamp = DecayStamp{bad, bad};
        const Recovery plan = plan_recovery(found, 500, now);
        test::expect_contains(plan.errors.at(0), "priority_last_decay_ran holds the impossible");
        ck_assert(plan.horizon == noon - minutes{3} && plan.decayed_to == plan.horizon);
        ck_assert(plan.last_reset == now);
    }
}

SCENARIO(after_a_crash_the_checkpoint_is_restored) {
    const Recovery plan = plan_recovery(left_by_a_crash(), 500, now);
    ck_assert(plan.restore && plan.errors.empty());
    ck_assert(plan.decayed_to == noon - minutes{30} && plan.latest == noon);
}

SCENARIO(a_crash_before_the_stamp_was_written_is_not_taken_for_another_plugin) {
    Found found = left_by_a_crash();
    found.stamp = found.journal.last_tick.value().previous_stamp;
    ck_assert(plan_recovery(found, 500, now).restore);
}

SCENARIO(a_lost_stamp_does_not_cost_the_checkpoint) {
    Found found = left_by_a_crash();
    found.stamp.reset();
    const Recovery plan = plan_recovery(found, 500, now);
    ck_assert(plan.restore && plan.last_reset == last_reset && plan.errors.size() == 1);
}

SCENARIO(the_checkpoint_is_set_aside_once_stock_has_run) {
    Found found = left_by_a_crash();
    found.stamp = DecayStamp{noon + minutes{10}, last_reset};
    const Recovery plan = plan_recovery(found, 500, now);
    ck_assert(!plan.restore);
    test::expect_contains(plan.notes.at(0), "another plugin");
}

SCENARIO(a_save_of_usage_after_the_last_cycle_is_told_from_a_replaced_file_by_its_total) {
    Found found = left_by_a_crash();
    found.usage_file = {noon + minutes{2}, 2};
    found.journal.stretches.push_back({.total = 1040});
    for (const Usage ours : {900, 1000, 1040}) ck_assert(plan_recovery(found, ours, now).restore);
    ck_assert(!plan_recovery(found, 1020, now).restore);
}

SCENARIO(a_usage_file_from_a_backup_wins_over_the_checkpoint) {
    Found found = left_by_a_crash();
    found.usage_file = {noon - minutes{600}, 2};
    const Recovery plan = plan_recovery(found, 1000, now);
    ck_assert(!plan.restore && plan.decayed_to == noon - minutes{600});
}

SCENARIO(removing_the_usage_file_clears_the_history_unless_a_save_was_under_way) {
    Found found = left_by_a_crash();
    found.usage_file = {};
    ck_assert(!plan_recovery(found, 0, now).restore);
    found.usage_file_mid_save = true;
    ck_assert(plan_recovery(found, 0, now).restore);
}

}  // namespace fairway::state::recovery_test
