// SPDX-License-Identifier: GPL-2.0-or-later
#include "site.hpp"

namespace fairway::maui::test {
namespace {

/// A job's priority is 1000 less ten times its credential's percentage.
std::string percent_rules(const std::string& kind) {
    return "QueueTimeWeight=0 FSPolicy=DedicatedPS FS" + kind + "Weight=10\n" + kind +
           "=DEFAULT FSTarget=100\n";
}

SCENARIO(maui_charges_every_credential) {
    for (const char* kind : {"User", "Group", "Account", "QOS", "Class"}) {
        Site site{percent_rules(kind) + "Class=other QDef=q"};
        site.run({}, midnight, minutes{10});
        site.run({"bob", "guests", "art", "normal", "other", {}, 3}, midnight, minutes{10});
        ck_assert_uint_eq(site.priority_of({}), 750);
        ck_assert_uint_eq(site.priority_of({"bob", "guests", "art", "normal", "other"}), 250);
    }
}

SCENARIO(maui_refunds_a_part_of_a_charge_and_puts_it_back) {
    Site site{percent_rules("User")};
    site.run({}, midnight - minutes{10}, minutes{30});
    site.run({.user = "bob"}, midnight - minutes{5}, minutes{15});
    const auto refund = [&](double fraction) {
        site.policy->refund(site.cluster, site.job({}), midnight - minutes{10},
                            midnight + minutes{20}, fraction);
    };
    refund(0.5);
    ck_assert_uint_eq(site.priority_of({}), 500);
    refund(0.5);
    ck_assert_uint_eq(site.priority_of({}), 1000);
    refund(-0.125);
    ck_assert_uint_eq(site.priority_of({}), 800);
}

SCENARIO(maui_charges_processor_equivalents) {
    Site site{percent_rules("User") + "FSPolicy=DedicatedPES"};
    Job hungry = site.job({});
    hungry.memory_mb = 12'000;  // as much as three processors
    site.policy->charge(site.cluster, hungry, midnight, midnight + minutes{10});
    site.run({.user = "bob"}, midnight, minutes{10});
    ck_assert_uint_eq(site.priority_of({}), 250);
}

SCENARIO(maui_fair_share_is_zero_without_usage) {
    ck_assert_int_eq(Site{three_windows}.figure_of({.user = "alice"}), 10);
}

SCENARIO(maui_target_none_hides_the_default_target) {
    Site site{three_windows + "User=dave FSTarget=none"};
    run_three_windows(site);
    ck_assert_int_eq(site.figure_of({.user = "dave"}), 10);
}

SCENARIO(maui_splits_a_run_at_the_edge_of_a_window) {
    Site site{percent_rules("User") + "FSDepth=2 FSDecay=0.5"};
    site.run({}, midnight - Seconds{400}, Seconds{500});  // counts as 200 + 100
    site.run({.user = "bob"}, midnight, Seconds{100});
    ck_assert_uint_eq(site.priority_of({}), 250);
    site.now += hours{12};
    ck_assert_uint_eq(site.priority_of({}), 500);
}

SCENARIO(maui_windows_survive_a_change_of_depth) {
    Site site{three_windows};
    run_three_windows(site);
    site.configure(three_windows + "FSDepth=1");
    ck_assert_int_eq(site.figure_of({.user = "alice"}), -1739);  // 600 of 1000
    site.configure(three_windows);
    ck_assert_int_eq(site.figure_of({.user = "alice"}), -739);
}

SCENARIO(maui_windows_survive_a_change_of_interval) {
    Site site{percent_rules("User")};
    site.run({}, midnight - hours{12}, hours{12});
    site.run({.user = "bob", .cpus = 6}, midnight, hours{1});
    site.configure(percent_rules("User") + "FSInterval=06:00:00 FSDepth=2");
    ck_assert_uint_eq(site.priority_of({}), 500);  // her last six hours
    site.configure(percent_rules("User") + "FSInterval=1-00:00:00");
    ck_assert_uint_eq(site.priority_of({}), 333);
}

SCENARIO(maui_windows_survive_a_clock_that_jumps_a_year_and_back) {
    for (const int years : {1, -1}) {
        Site site{three_windows};
        run_three_windows(site);
        const Time right = site.now;
        site.now += years * std::chrono::days{365};
        site.run({.user = "erin"}, site.now - std::chrono::days{30}, std::chrono::days{30});
        ck_assert_int_eq(site.figure_of({.user = "alice"}), 1260);
        site.configure(three_windows);
        site.now = right;
        ck_assert_int_eq(site.figure_of({.user = "alice"}), -739);
    }
}

SCENARIO(maui_keeps_a_bounded_number_of_windows) {
    Site site{percent_rules("User") + "FSDepth=2"};
    for (int window = 0; window < 1000; ++window) {
        site.now += hours{12};
        site.run({}, site.now, Seconds{1});
        site.run({.user = "bob"}, site.now, Seconds{3});
    }
    ck_assert_uint_eq(site.priority_of({}), 750);
    ck_assert_uint_lt(site.policy->save().size(), 1000);
}

SCENARIO(maui_history_counts_once_and_ages_out) {
    const std::string window = "Window=" + std::to_string(to_epoch(midnight));
    const std::string conf = percent_rules("User") + "FSDepth=2\n" + window + " Total=300\n" +
                             window + " User=Ann Usage=300";
    Site site{conf};
    site.run({.user = "bob"}, midnight + hours{12}, Seconds{100});
    site.now += hours{12};
    site.configure(conf);
    ck_assert_uint_eq(site.priority_of({}), 250);
    site.now += hours{12};
    ck_assert_uint_eq(site.priority_of({}), 1000);
}

SCENARIO(maui_refuses_damaged_windows_and_keeps_its_own) {
    Site site{three_windows};
    run_three_windows(site);
    const std::string saved = site.policy->save();
    const auto refusal = [&site](const std::string& text) {
        return failure_of([&] { site.policy->restore(text); });
    };
    for (std::size_t size = 1; size < saved.size(); ++size) {
        expect_contains(refusal(saved.substr(0, size)), "cut short");
    }
    expect_contains(refusal("maui windows 2\nend\n"), "newer release");
    expect_contains(refusal("maui windows 1\nwindow 0 0 5\nend\n"), ":2: this line is damaged");
    expect_contains(refusal("maui windows 1\nuser 5 ann\nend\n"), "damaged");
    expect_text(site.policy->save(), saved);
}

SCENARIO(maui_explains_a_real_priority_without_the_windows) {
    Site controller{three_windows};
    run_three_windows(controller);
    const std::uint32_t priority = controller.priority_of({.user = "bob"});

    Site login{three_windows};
    const PriorityReading reading =
        login.read(login.job({.user = "bob"}), ReportedPriority{priority});
    ck_assert_int_eq(reading.own_figure, 343);
    ck_assert_uint_eq(reading.explanation.priority, priority);
    expect_text(reading.explanation.terms.back().name, "fair share");
    EXPECT_NEAR(reading.explanation.terms.back().points, 333, 0);
    expect_contains(reading.explanation.notes[0], "Maui's own figure is 343.");
    expect_contains(reading.explanation.notes[1], "Only the controller has the fair-share windows");

    const ReportedPriority negative{controller.priority_of({.user = "alice"})};
    EXPECT_NEAR(login.read(login.job({.user = "alice"}), negative).explanation.terms.back().points,
                -750, 0);
}

SCENARIO(maui_explains_a_priority_from_an_earlier_cycle) {
    Site site{""};
    const PriorityReading reading =
        site.read(site.job({.wait = minutes{20}}), ReportedPriority{17});
    ck_assert_int_eq(reading.own_figure, 17);
    expect_text(reading.explanation.terms.back().name, "last cycle");
    EXPECT_NEAR(reading.explanation.figure, 17, 0);
}

}  // namespace
}  // namespace fairway::maui::test
