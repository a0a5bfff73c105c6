// SPDX-License-Identifier: GPL-2.0-or-later
// Every expected figure here was printed by Maui's `checkjob` or `diagnose -p`.
#include "policies/maui/rank/scale.hpp"
#include "site.hpp"

namespace fairway::maui::test {
namespace {

const std::string queue_site =
    "QOS=hi Priority=1000 XFTarget=100\nQOS=low Priority=-1000\nQOS=fast Priority=10000\n"
    "CredWeight=1 UserWeight=1 GroupWeight=1 QOSWeight=1\n"
    "User=DEFAULT Priority=1\nGroup=DEFAULT Priority=1\n"
    "Class=queue1 Priority=1000\nClass=queue2 Priority=1000\n"
    "Class=queue3 Priority=1000 QDef=hi\nClass=defaultqueue Priority=1 QDef=low\n";
const std::string rejoined_site = queue_site + "Class=queue1 QDef=hi\nClass=queue2 QDef=hi\n";

SCENARIO(maui_queues_as_posted) {
    Site site{queue_site};
    ck_assert_uint_eq(site.priority_of({.partition = "queue1"}), 12);
    ck_assert_uint_eq(site.priority_of({.partition = "queue2"}), 12);
    ck_assert_uint_eq(site.priority_of({.partition = "queue3"}), 1012);
    ck_assert_uint_eq(site.priority_of({.partition = "defaultqueue"}), 1);
    ck_assert_uint_eq(site.priority_of({.partition = "defaultqueue", .wait = hours{24}}), 442);
    ck_assert_uint_eq(site.priority_of({.partition = "defaultqueue", .wait = hours{34}}), 1042);
}

SCENARIO(maui_queues_rejoined) {
    Site site{rejoined_site};
    for (const char* queue : {"queue1", "queue2", "queue3"}) {
        ck_assert_uint_eq(site.priority_of({.partition = queue}), 1012);
    }
    ck_assert_uint_eq(site.priority_of({.partition = "defaultqueue"}), 1);
}

SCENARIO(maui_queues_with_class_weight_and_negatives) {
    Site site{rejoined_site + "ClassWeight=1 EnableNegJobPriority=yes"};
    for (const char* queue : {"queue1", "queue2", "queue3"}) {
        ck_assert_int_eq(site.figure_of({.partition = queue}), 2012);
        ck_assert_uint_eq(site.priority_of({.partition = queue}), negative_offset + 2012);
    }
    ck_assert_int_eq(site.figure_of({.partition = "defaultqueue"}), -986);
    ck_assert_uint_eq(site.priority_of({.partition = "defaultqueue"}), negative_offset - 986);
}

SCENARIO(maui_service_targets_and_caps) {
    Site site{
        "QueueTimeWeight=2 XFactorWeight=100 XFMinWCLimit=00:30:00 ProcWeight=10 ResCap=200\n"
        "TargetXFactorWeight=1000 QList=hi\nQOS=hi QTWeight=3 XFTarget=5"};
    const Seconds wait{7203};
    ck_assert_uint_eq(
        site.priority_of({.qos = "hi", .wait = wait, .cpus = 4, .limit = minutes{10}}), 3335);
    ck_assert_uint_eq(site.priority_of({.wait = wait, .cpus = 4, .limit = minutes{10}}), 713);
    ck_assert_uint_eq(site.priority_of({.qos = "hi", .wait = wait, .cpus = 32, .limit = hours{10}}),
                      989);
    ck_assert_int_eq(site.figure_of({.qos = "hi", .wait = hours{5}, .limit = minutes{30}}),
                     1'000'000'000);
}

SCENARIO(maui_fair_share) {
    Site site{three_windows};
    run_three_windows(site);
    ck_assert_int_eq(site.figure_of({.user = "alice"}), -739);
    ck_assert_int_eq(site.figure_of({.user = "bob"}), 343);
    ck_assert_int_eq(site.figure_of({.user = "carol"}), 10);
    ck_assert_int_eq(site.figure_of({.user = "dave"}), 510);
}

SCENARIO(maui_relative_fair_share) {
    Site site{three_windows + "FSRelative=yes"};
    run_three_windows(site);
    // diagnose -p rounds the sum.
    const auto rounded = [&site](const char* user) {
        return std::lround(site.read(site.job({.user = user})).explanation.figure);
    };
    ck_assert_int_eq(rounded("alice"), -20);
    ck_assert_int_eq(rounded("bob"), 21);
    ck_assert_int_eq(rounded("carol"), 10);
    ck_assert_int_eq(rounded("dave"), 60);
}

}  // namespace
}  // namespace fairway::maui::test
