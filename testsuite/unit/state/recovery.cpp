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
    return {.stamp = DecayStamp{noon, last_reset},
            .files = {{noon - minutes{3}, 1, 500}, {noon - minutes{3}, 1, 50}}};
}

/// The same times, under Fairway, with a checkpoint from 11:30. A job has run since 10:00.
Found left_by_a_crash() {
    Found found = left_by_stock();
    const Time start = noon - minutes{120};
    const Stretch job{{1, start, noon - minutes{30}}, start, {}, /*goes_on=*/true};
    found.checkpoint = Checkpoint{.cycle = {.stamp = {noon - minutes{30}, last_reset}},
                                  .runs = {.running = {job}}};
    found.journal = {CycleRecord{.stamp = {noon - minutes{5}, last_reset}},
                     CycleRecord{.stamp = {noon, last_reset},
                                 .previous_stamp = {noon - minutes{5}, last_reset},
                                 .files = found.files,
                                 .previous_totals = {900, 90},
                                 .totals = {1000, 100}}};
    return found;
}

Recovery plan_for(const Found& found) {
    return plan_recovery(found, {}, now);
}

/// Which tables come from the checkpoint.
PerTable<bool> restored(const Found& found) {
    const auto tables = plan_for(found).restoration.value().tables;
    return {tables.associations.rows.has_value(), tables.qos.rows.has_value()};
}

constexpr PerTable<bool> both{true, true};

Seconds charged(const TableRecovery& table) {
    Seconds sum{0};
    for (const Period& period : table.periods) {
        for (const Stretch& stretch : period.charges) sum += stretch.length();
    }
    return sum;
}

Seconds decayed(const TableRecovery& table) {
    Seconds sum{0};
    for (const Period& period : table.periods) sum += period.until - period.from;
    return sum;
}

SCENARIO(a_first_start_charges_from_now_and_complains_of_nothing) {
    const Recovery plan = plan_for({});
    ck_assert(!plan.restoration && plan.errors.empty());
    ck_assert(plan.horizon == now && plan.decayed_to == now && plan.last_reset == now);
}

SCENARIO(after_stock_was_killed_jobs_are_charged_from_the_last_save_of_usage) {
    const Recovery plan = plan_for(left_by_stock());
    ck_assert(!plan.restoration && plan.errors.empty());
    ck_assert(plan.horizon == noon - minutes{3} && plan.last_reset == last_reset);
}

SCENARIO(an_impossible_stamp_is_logged_and_the_usage_file_dates_the_history) {
    for (const Time bad : {no_time, from_epoch(1), from_epoch(-1), now + minutes{600}}) {
        Found found = left_by_stock();
        found.stamp = DecayStamp{bad, bad};
        const Recovery plan = plan_for(found);
        test::expect_contains(plan.errors.at(0), "priority_last_decay_ran holds the impossible");
        ck_assert(plan.horizon == noon - minutes{3} && plan.decayed_to == plan.horizon);
        ck_assert(plan.last_reset == now);
    }
}

SCENARIO(after_a_crash_the_checkpoint_is_brought_up_to_the_last_cycle) {
    const Recovery plan = plan_for(left_by_a_crash());
    ck_assert(restored(left_by_a_crash()) == both && plan.errors.empty());
    const TableRecovery& table = plan.restoration.value().tables.associations;
    ck_assert(charged(table) == minutes{30} && decayed(table) == minutes{30});
    ck_assert(plan.decayed_to == noon && plan.replay.runs.running.at(0).mark.charged_until == noon);
}

SCENARIO(running_jobs_are_charged_under_the_old_terms_up_to_the_last_sign_of_life) {
    Found found = left_by_a_crash();
    found.journal.emplace_back(Heartbeat{noon + minutes{4}, {minutes{7}}});
    const Recovery plan = plan_for(found);
    const TableRecovery& table = plan.restoration.value().tables.qos;
    ck_assert(charged(table) == minutes{34} && plan.decayed_to == noon + minutes{4});
    ck_assert(table.periods.back().decay.half_life == minutes{7});
}

SCENARIO(a_reset_that_fell_due_just_before_a_crash_keeps_what_ran_after_it) {
    Found found = left_by_a_crash();
    found.journal.emplace_back(Heartbeat{noon + minutes{4}});
    const Recovery plan = plan_recovery(found, {.reset_boundary = noon + minutes{1}}, now);
    const Period& last = plan.replay.periods.back();
    ck_assert(last.reset_at == noon + minutes{1} && last.charges.at(0).length() == minutes{4});
    ck_assert(plan.last_reset == noon + minutes{1});
}

SCENARIO(a_crash_before_the_stamp_was_written_is_not_taken_for_another_plugin) {
    Found found = left_by_a_crash();
    found.stamp = std::get<CycleRecord>(found.journal.back()).previous_stamp;
    ck_assert(restored(found) == both);
}

SCENARIO(a_lost_stamp_does_not_cost_the_checkpoint) {
    Found found = left_by_a_crash();
    found.stamp.reset();
    const Recovery plan = plan_for(found);
    ck_assert(restored(found) == both && plan.last_reset == last_reset && plan.errors.size() == 1);
}

SCENARIO(the_checkpoint_is_set_aside_once_stock_has_run) {
    Found found = left_by_a_crash();
    found.stamp = DecayStamp{noon + minutes{10}, last_reset};
    const Recovery plan = plan_for(found);
    ck_assert(!plan.restoration);
    test::expect_contains(plan.notes.at(0), "another plugin");
}

SCENARIO(a_save_of_usage_after_the_last_cycle_is_told_from_a_replaced_file_by_its_total) {
    Found found = left_by_a_crash();
    found.journal.emplace_back(Stretch{.totals = {1040, 104}});
    for (const Usage ours : {500, 900, 1000, 1040}) {
        found.files = {{noon + minutes{2}, 2, ours}, {noon + minutes{2}, 2, ours / 10}};
        ck_assert(restored(found) == both);
    }
    found.files.qos.total = 102;
    ck_assert(restored(found) == (PerTable<bool>{true, false}));
}

SCENARIO(a_usage_file_from_a_backup_wins_and_gets_what_has_come_since) {
    Found found = left_by_a_crash();
    found.files.associations = {noon - minutes{600}, 2, 1000};
    const auto [associations, qos] = plan_for(found).restoration.value().tables;
    ck_assert(!associations.rows && decayed(associations) == minutes{600});
    ck_assert(charged(associations) == minutes{120} && charged(qos) == minutes{30});
}

SCENARIO(a_replaced_file_has_the_cycles_and_the_ends_before_its_date) {
    Found found = left_by_a_crash();
    const auto ended = [](std::uint32_t job, Time end) {
        return Stretch{{job, end - Seconds{7}, end}, end - Seconds{7}};
    };
    found.journal.insert(found.journal.begin() + 1,
                         {ended(2, noon - minutes{4}), ended(3, noon - minutes{1})});
    found.files.qos = {noon - minutes{2}, 2, 77};
    const TableRecovery qos = plan_for(found).restoration.value().tables.qos;
    ck_assert(!qos.rows && decayed(qos) == minutes{5} && charged(qos) == minutes{5} + Seconds{7});
}

SCENARIO(usage_that_was_restored_and_saved_before_any_cycle_is_not_charged_again) {
    Found found = left_by_a_crash();
    found.journal.emplace_back(Heartbeat{noon + minutes{4}});
    found.files.associations = {noon + minutes{9}, 2, 1240};
    const TableRecovery table = plan_for(found).restoration.value().tables.associations;
    ck_assert(!table.rows && charged(table) == Seconds{0} && decayed(table) == Seconds{0});
}

SCENARIO(removing_a_usage_file_clears_its_history_unless_a_save_was_under_way) {
    Found found = left_by_a_crash();
    found.files.qos = {};
    ck_assert(restored(found) == (PerTable<bool>{true, false}));
    ck_assert(charged(plan_for(found).restoration.value().tables.qos) == Seconds{0});
    found.mid_save.qos = true;
    ck_assert(restored(found) == both);
    found.files.associations = {};
    ck_assert(restored(found) == (PerTable<bool>{false, true}));
}

}  // namespace fairway::state::recovery_test
