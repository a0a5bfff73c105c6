// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include <cmath>
#include <filesystem>

#include "base/output_file.hpp"
#include "support/check.hpp"
#include "waits/calibration.hpp"
#include "waits/light_plan.hpp"
#include "waits/model_file.hpp"

namespace fairway::waits::parts {
namespace {

using test::expect_contains;

constexpr Time learned = from_epoch(1'700'000'000);

Model small_model() {
    Tree tree;
    tree.leaves.fill(0.25F);
    return {.cluster = "orion", .until = learned, .median = {tree}, .bound = {tree}};
}

std::string trouble_with(const std::string& text, Seconds age = {}, const char* cluster = "orion") {
    const auto path = std::filesystem::temp_directory_path() / ("waits" + std::to_string(getpid()));
    write_file(path, text);
    const LoadedModel loaded = load_model(path, {.taken = learned + age, .cluster = {cluster}});
    std::filesystem::remove(path);
    ck_assert(loaded.model.has_value() == loaded.trouble.empty() && !loaded.missing);
    if (!loaded.model) expect_contains(loaded.trouble, path.string());
    return loaded.trouble;
}

std::string replaced(std::string text, std::string_view old, std::string_view with) {
    return text.replace(text.find(old), old.size(), with);
}

}  // namespace

SCENARIO(the_plan_backfills_only_what_delays_nobody) {
    LightPlan plan{{10, 2, 0}, {{100, {6, 2, 0}}}};
    plan.add({{8, 0, 0}, 50}, 1);
    ck_assert_double_eq(plan.start_of({{4, 0, 0}, 100}), 0);
    ck_assert_double_eq(plan.start_of({{4, 0, 0}, 101}), 150);
    ck_assert_double_eq(plan.start_of({{2, 0, 0}, 999}), 0);
    ck_assert_double_eq(plan.start_of({{1, 1, 0}, 10}), 100);
}

SCENARIO(a_deep_queue_counts_as_work) {
    LightPlan plan{{10, 0, 0}, {}};
    plan.add({{5, 0, 0}, 60}, 1'000'000);
    ck_assert_double_eq(plan.start_of({{5, 0, 0}, 60}), 500'000.0 * 60);
}

SCENARIO(a_row_of_sacct_stands_for_its_tasks) {
    ck_assert_double_eq(tasks_in_queue({.id = "12_3"}), 1);
    ck_assert_double_eq(tasks_in_queue({.id = "12_[1,4-9,20-30:5]"}), 10);
    ck_assert_double_eq(tasks_in_queue({.id = "12_[5-99%4]"}), 4);
}

SCENARIO(the_trees_find_the_quantiles_of_two_uniform_laws) {
    std::array<Inputs, 2> kinds{};
    for (float& value : kinds[1]) value = 1;
    std::vector<Lesson> lessons;
    for (unsigned at = 0; at < 400; ++at) {
        // From 0 to 1 for one kind, and from 0 to 3 for the other, in a scattered order.
        const auto part = static_cast<float>(at / 2 * 77 % 200) / 200;
        lessons.push_back({&kinds[at % 2], 0, at % 2 == 0 ? part : 3 * part});
    }
    const std::vector<Forest> forests = grow_forests(lessons, std::array{0.5, 0.9});
    EXPECT_NEAR(sum_of(forests[0], kinds[0]), 0.5, 0.06);
    EXPECT_NEAR(sum_of(forests[0], kinds[1]), 1.5, 0.18);
    EXPECT_NEAR(sum_of(forests[1], kinds[0]), 0.9, 0.06);
    EXPECT_NEAR(sum_of(forests[1], kinds[1]), 2.7, 0.18);
}

SCENARIO(a_bound_is_missed_when_it_passes_and_not_when_the_job_starts) {
    Calibration checks;
    for (Index job = 0; job < 3; ++job) checks.promise(job, learned);
    checks.note({0, learned + bound_allowance, true});
    checks.note({1, learned, false});
    checks.settle(learned + bound_allowance);
    const double after_hit = checks.adjust();
    ck_assert_double_lt(after_hit, Calibration{}.adjust());
    checks.settle(learned + bound_allowance + Seconds{1});
    ck_assert_double_gt(checks.adjust(), after_hit);
    checks.note({2, learned + Seconds{9999}, true});
    ck_assert_uint_eq(checks.checked(), 2);
    ck_assert_double_eq(checks.coverage(), 0.5);
}

SCENARIO(a_miss_is_taken_back_if_the_job_is_cancelled) {
    Calibration checks;
    for (const Index job : {0U, 1U, 1U, 2U}) checks.promise(job, learned);
    checks.note({0, learned, true});
    checks.settle(learned + Seconds{999});
    ck_assert_double_eq(checks.coverage(), 0.25);
    checks.note({1, learned + Seconds{999}, false});
    checks.note({2, learned + Seconds{999}, true});
    ck_assert_double_eq(checks.coverage(), 0.5);
}

SCENARIO(an_outage_does_not_make_later_bounds_useless) {
    Calibration checks;
    for (Index job = 0; job < 100'000; ++job) checks.promise(job, learned);
    for (Index job = 0; job < 100; ++job) checks.note({job, learned, true});
    checks.adjust();
    checks.settle(learned + Seconds{999});
    double shift = 0;
    for (int night = 0; night < 100; ++night) shift = checks.adjust();
    ck_assert_double_gt(std::exp(shift), 2);
    ck_assert_double_lt(std::exp(shift), 13);
}

SCENARIO(a_wait_of_weeks_needs_a_sign_in_the_present) {
    constexpr float day = 86400;
    Model model = small_model();
    model.median[0].leaves.fill(static_cast<float>(on_scale(12 * day)));
    model.bound[0].leaves.fill(static_cast<float>(on_scale(36 * day)));
    const auto expect_days = [&](const Inputs& inputs, double median, double bound) {
        const Estimate estimate = model.estimate(inputs);
        ck_assert_double_eq_tol(in_seconds(estimate.median) / day, median, 0.001);
        ck_assert_double_eq_tol(in_seconds(estimate.bound.value_or(Seconds{0})) / day, bound,
                                0.001);
    };
    // The geometric means with 3 and 9 days.
    expect_days({}, 6, 18);
    for (const input::Group group : {input::everyone, input::its_user}) {
        Inputs others_waited{};
        others_waited[input::of(group, input::of_group::mean_wait)] = 6 * day;
        expect_days(others_waited, 12, 36);
    }
    Inputs nodes_stay_taken{};
    nodes_stay_taken[input::alone_on_run_times] = 12 * day;
    expect_days(nodes_stay_taken, 12, 36);
}

SCENARIO(a_request_has_a_usual_wait_from_its_third_job) {
    WaitLog log;
    const auto ask = [&](double cpus, std::size_t which) {
        Inputs inputs{};
        log.summary().describe("cpu", {.amounts = {cpus}, .time_limit = Seconds{60}}, inputs);
        return inputs[which];
    };
    for (int jobs = 0; jobs < 3; ++jobs) {
        ck_assert_float_eq(ask(4, input::same_mean_wait), -1);
        log.add("cpu", {.amounts = {4},
                        .time_limit = Seconds{60},
                        .eligible = learned - Seconds{900},
                        .start = learned});
    }
    ck_assert_float_eq(ask(4, input::same_mean_wait), 900);
    ck_assert_float_eq(ask(7, input::same_mean_wait), -1);
    ck_assert_float_eq(ask(7, input::like_typical_wait), 900);
    ck_assert_float_eq(ask(8, input::like_typical_wait), -1);
}

SCENARIO(the_plan_can_pass_a_job_that_a_later_and_larger_one_has_overtaken) {
    const auto plan_behind = [](Seconds age) {
        const std::array running{SeenJob{.amounts = {8},
                                         .time_limit = Seconds{1000},
                                         .eligible = learned - Seconds{50},
                                         .start = learned}};
        QueueWalk walk{{.now = learned, .capacity = {8}, .running = running}, {}};
        walk.pass({.amounts = {4}, .time_limit = Seconds{100}, .eligible = learned - age});
        return walk.inputs_of({.amounts = {8}, .eligible = learned})[input::plan_past_overtaken];
    };
    ck_assert_float_eq(plan_behind(Seconds{40}), 1100);
    ck_assert_float_eq(plan_behind(Seconds{60}), 1000);
}

SCENARIO(a_model_that_does_not_fit_is_named_and_not_used) {
    const std::string text = model_text(small_model());
    test::expect_text(trouble_with(text, model_lifetime), "");
    test::expect_text(trouble_with("\xef\xbb\xbf" + replaced(text, ",", ",\r\n ")), "");
    expect_contains(trouble_with(text, model_lifetime + Seconds{1}), "stale");
    expect_contains(trouble_with(text, {}, "lyra"), "for cluster orion, not lyra");
    expect_contains(trouble_with(replaced(text, "0.25", "0.75")), "damaged");
    expect_contains(trouble_with(text.substr(0, text.size() / 2)), "cut short");
    expect_contains(trouble_with(replaced(text, "\"version\":2", "\"version\":1")), "version 1");
    expect_contains(trouble_with("[1]"), "not a model");
    expect_contains(trouble_with(model_text({.until = learned})), "too few jobs");
    Model wild = small_model();
    wild.bound[0].inputs[0] = input::count;
    expect_contains(trouble_with(model_text(wild)), "damaged");
    ck_assert(load_model("/nonexistent/model", {}).missing);
    expect_contains(load_model("/", {}).trouble, "not a plain file");
}

}  // namespace fairway::waits::parts
