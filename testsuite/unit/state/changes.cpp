// SPDX-License-Identifier: GPL-2.0-or-later

#include <filesystem>
#include <numbers>

#include "folder.hpp"
#include "state/changes/change_file.hpp"
#include "state/changes/planning.hpp"
#include "state/changes/resumption.hpp"
#include "support/check.hpp"

namespace fairway::state::changes_test {

constexpr std::uint32_t lab = 3, ana = 7, normal = 1, budget = 2, cpu = 1, pool = 1001;
constexpr Seconds half_life{100};
/// What one half-life of running counts at its end.
constexpr double first_half = 50 / std::numbers::ln2;

Time at(int seconds) {
    return from_epoch(1'800'000'000 + seconds);
}

EndedRun run_of(std::uint32_t job, int start, int end, double rate = 4) {
    return {.job = job,
            .start = at(start),
            .end = at(end),
            .payer = {.association = ana,
                      .qos = normal,
                      .cpus = 2,
                      .rate = rate,
                      .partition = "gpu",
                      .account = lab,
                      .tres = {{cpu, 2}}}};
}

Reset reset_of(std::uint32_t association, int last_cycle, int seen) {
    return {ResetCause::command,
            Table::associations,
            {association},
            at(last_cycle),
            at(seen),
            at(seen)};
}

/// A record, and the usage that its changes act on. ana alone has any.
struct Site {
    explicit Site(Usage start, Seconds decay = {}) : usage(start) {
        log.add(Charging{.decay = {decay, {budget}}});
    }

    [[nodiscard]] Reading reading() const {
        return {.at = now,
                .entries = log.entries().size(),
                .usage = {{{cpu}, {ana}, {usage, 1e6, 1e6}}, {}},
                .tree = {{lab, 1}, {ana, lab}},
                .accounts = {{1, "root"}, {lab, "lab"}},
                .tres = {{cpu, "cpu"}}};
    }

    Change make(PlannedChange plan) {
        if (!plan.has_effect) return plan.change;
        plan.change.number = log.next_number();
        plan.change.at = now;
        log.add(plan.change);
        const UsageTable rows =
            usage_rows(log, {log.find(plan.change.number)}, Table::associations, now);
        if (!rows.ids.empty()) usage += rows.values[0];
        return plan.change;
    }

    Change refund(std::vector<EndedRun> runs, double fraction = 1) {
        return make(plan_refund({std::move(runs), fraction}, {log, reading(), prices}));
    }
    Change undo(std::uint32_t number, std::vector<EndedRun> today = {}) {
        return make(
            plan_undo({.number = number, .runs = std::move(today)}, {log, reading(), prices}));
    }
    Change recount(Usage wanted) {
        return make(plan_recount({.usage = {{{}, {ana}, {wanted, 1e6}}, {}}}, reading(), log));
    }
    void charged(const EndedRun& run, int until, const char* state = "") {
        ends = {
            {.mark = {run.job, run.start, at(until)}, .payer = run.payer, .refund_state = state}};
        prices.add(ends[0]);
    }
    Change refund_by_itself() {
        return make(plan_automatic_refund(ends, {log, reading(), prices}));
    }

    ChangeLog log;
    PriceBook prices;
    std::vector<Stretch> ends;
    Usage usage;
    Time now = at(1000);
};

SCENARIO(a_run_weighs_by_each_half_life_in_turn_and_whole_under_no_decay) {
    Timeline timeline;
    timeline.add(Charging{.decay = {half_life, {budget}}});
    timeline.add(Charging{.from = at(200), .decay = {half_life / 2, {budget}}});
    EndedRun run = run_of(1, 0, 100);
    run.payer.partition_qos = budget;
    run.payer.usage_factor = 3;
    const std::vector<Posting> weight = timeline.weigh(run, at(300));
    ck_assert(weight.size() == 3 && weight[0].id == ana && weight[2].id == budget);
    EXPECT_NEAR(weight[0].wall, 3 * first_half / 8, 1e-9);
    EXPECT_NEAR(weight[0].tres.at(0).usage, 6 * first_half / 8, 1e-9);
    EXPECT_NEAR(weight[1].usage, 12 * first_half / 8, 1e-9);
    EXPECT_NEAR(weight[2].usage, 1200, 1e-9);
}

SCENARIO(a_run_is_in_a_pool_for_the_time_that_its_partition_was) {
    Timeline timeline;
    timeline.add(Charging{.from = at(30), .counts_tres = false, .pools = {{"gpu", pool}}});
    timeline.add(Charging{.from = at(70), .counts_tres = false});
    const std::vector<Posting> weight = timeline.weigh(run_of(1, 0, 100), at(100));
    ck_assert(weight.at(0).usage == 400 && weight[0].tres.size() == 1 && weight.at(1).tres.empty());
    ck_assert(weight[0].tres[0].id == pool && weight[0].tres[0].usage == 160);
}

SCENARIO(a_reset_drops_ended_runs_and_leaves_a_running_one_its_time_since_the_last_cycle) {
    Timeline timeline;
    timeline.add(reset_of(ana, 50, 60));
    ck_assert(timeline.counted(Table::associations, ana, at(0), at(55), at(100)) == 0);
    ck_assert(timeline.counted(Table::associations, ana, at(0), at(80), at(100)) == 30);
    ck_assert(timeline.counted(Table::qos, ana, at(0), at(55), at(100)) == 55);
}

SCENARIO(a_run_that_was_charged_after_a_reset_is_left_though_the_plugin_had_yet_to_see_that) {
    Timeline timeline;
    Reset reset = reset_of(ana, 50, 60);
    reset.last_end = at(55);
    timeline.add(reset);
    ck_assert(timeline.counted(Table::associations, ana, at(0), at(55), at(100)) == 0);
    ck_assert(timeline.counted(Table::associations, ana, at(0), at(60), at(100)) == 10);
}

SCENARIO(a_deleted_users_usage_goes_by_the_resets_of_its_heir) {
    Site site{0};
    site.log.add(reset_of(lab, 110, 110));
    site.log.add(Departures{at(120), {{ana, lab}}});
    site.log.add(reset_of(ana, 300, 300));
    const Timeline& timeline = site.log.timeline();
    ck_assert(timeline.holder(ana, at(100)) == lab && timeline.holder(ana, at(200)) == ana);
    ck_assert(timeline.counted(Table::associations, ana, at(0), at(100), at(400)) == 100);
    site.log.add(reset_of(lab, 350, 350));
    ck_assert(timeline.counted(Table::associations, ana, at(0), at(100), at(400)) == 0);
}

SCENARIO(a_refund_is_a_level_and_runs_of_one_id_are_told_apart) {
    Site site{1000};
    const EndedRun first = run_of(1, 0, 100);
    site.refund({first, first}, 0.25);
    ck_assert(site.usage == 900 && site.refund({first}, 0.25).number == 0);
    ck_assert(site.refund({first}).runs.at(0).before == 0.25 && site.usage == 600);
    site.refund({run_of(1, 100, 150)});
    ck_assert(site.usage == 400);
    site.undo(1);
    ck_assert(site.usage == 500 && site.undo(1).number == 0);
    ck_assert(site.log.refunds().refunded(1, first.start, first.end) == 0.75);
}

SCENARIO(an_undo_puts_back_what_was_taken_decayed_and_not_past_a_reset) {
    Site site{10, half_life};
    site.now = at(100);
    site.refund({run_of(1, 0, 100)});
    ck_assert(site.usage == 0);
    site.now = at(200);
    site.undo(1);
    EXPECT_NEAR(site.usage, 5, 1e-9);
    site.refund({run_of(1, 0, 100)});
    site.log.add(reset_of(ana, 200, 200));
    ck_assert(site.undo(3).number == 4 && site.usage == 0);
}

SCENARIO(the_prices_that_were_charged_beat_the_commands_until_a_recount) {
    Site site{1000};
    site.charged(run_of(1, 0, 100, 1), 40);
    site.charged(run_of(1, 0, 100, 3), 100);
    const EndedRun today = run_of(1, 0, 100, 5);
    ck_assert(site.refund({today}, 0.5).runs.at(0).price == PriceSource::charged);
    ck_assert(site.usage == 890);
    site.recount(2000);
    ck_assert(site.refund({today}).runs.at(0).price == PriceSource::recounted);
    ck_assert(site.usage == 1750);
    site.undo(1, {today});
    ck_assert(site.usage == 2000);
    site.undo(2);
    ck_assert(site.usage == 890);
    site.undo(3);
    ck_assert(site.usage == 1000);
}

SCENARIO(a_recount_is_refused_after_another_change_and_undone_in_order) {
    Site site{1000};
    const Reading then = site.reading();
    site.recount(500);
    test::expect_contains(test::failure_of([&] { return plan_recount({}, then, site.log); }),
                          "again");
    site.recount(700);
    test::expect_contains(test::failure_of([&] { return site.undo(1); }), "recount 2");
    site.undo(2);
    site.undo(1);
    ck_assert(site.usage == 1000);
}

SCENARIO(a_run_refunds_itself_once_in_all_its_sizes_and_a_revived_one_for_the_rest) {
    Site site{1000};
    EndedRun smaller = run_of(1, 0, 100, 2);
    smaller.payer.cpus = 1;
    site.charged(run_of(1, 0, 100), 40);
    site.charged(smaller, 100, "NODE_FAIL");
    const Change change = site.refund_by_itself();
    ck_assert(change.runs.size() == 2 && change.runs[1].run.start == at(40) && site.usage == 720);
    ck_assert(site.refund_by_itself().number == 0 && site.refund({run_of(1, 40, 100)}).number == 0);
    site.charged(smaller, 110, "NODE_FAIL");
    site.refund_by_itself();
    ck_assert(site.usage == 700);
}

/// The files of a clean stop at 1000, by when the checkpoint had had `entries`.
Found saved_state(std::uint64_t entries) {
    const UsageFile file{.written = at(1000)};
    const CycleRecord cycle{.stamp = {at(1000), at(0)}, .files = {file, file}};
    return {.checkpoint = Checkpoint{.cycle = cycle, .at_shutdown = true, .entries = entries},
            .stamp = cycle.stamp,
            .files = cycle.files};
}

SCENARIO(a_start_makes_again_just_the_changes_that_its_usage_lacks) {
    Site site{1000};
    site.refund({run_of(1, 0, 100)});
    const auto lacking = [&](Found found) {
        return resume(std::move(found), site.log, {}, at(1100))
            .correction.usage.associations.values;
    };
    ck_assert(lacking(saved_state(2)).empty());
    ck_assert(lacking(saved_state(1)).at(0) == -400);

    Found restored = saved_state(2);
    restored.files.associations.written = at(25);
    ck_assert(lacking(restored).at(0) == -100);
    ck_assert(site.refund({run_of(2, 200, 300)}).runs.at(0).postings.empty());
    site.recount(400);
    site.refund({run_of(3, 200, 300)});
    ck_assert(site.usage == 0);
}

SCENARIO(a_reset_that_only_the_checkpoint_has_joins_the_record) {
    Site before{0};
    before.log.add(reset_of(ana, 900, 900));
    Found found = saved_state(2);
    found.checkpoint->unrecorded = encode_entries(before.log, 0);
    Site site{0};
    static_cast<void>(resume(found, site.log, {}, at(1100)));
    ck_assert(site.log.entries().size() == 2 &&
              std::get<Reset>(site.log.entries()[1]).at == at(900));
}

SCENARIO(a_record_cut_at_any_byte_keeps_its_whole_entries_and_grows_again) {
    const Folder folder;
    Site site{1000};
    ChangeFile{folder.path}.write(site.log);
    const std::string path = folder.path + "/priority_fairway_changes";
    const auto one_entry = std::filesystem::file_size(path);
    const Entry refund = site.refund({run_of(1, 0, 100)});
    ChangeFile{folder.path}.write(site.log);
    const auto both = std::filesystem::file_size(path);
    for (auto size = one_entry + 1; size < both; size += 37) {
        std::filesystem::resize_file(path, size);
        ChangeFile file{folder.path};
        std::vector<std::string> problems;
        const ChangeLog log = file.read(problems);
        ck_assert(log.entries().size() == 1 && problems.size() == 1);
        file.write(log, &refund);
        ck_assert(added_usage(*read_change_log(folder.path).find(1)) == -400);
    }
}

}  // namespace fairway::state::changes_test
