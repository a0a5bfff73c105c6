// SPDX-License-Identifier: GPL-2.0-or-later
#include "site.hpp"

namespace fairway::maui::test {
namespace {

SCENARIO(maui_without_settings_counts_minutes) {
    Site site{""};
    ck_assert_uint_eq(site.priority_of({.wait = minutes{90}}), 90);
    ck_assert_uint_eq(site.priority_of({.wait = Seconds{0}}), 1);
}

SCENARIO(maui_weighs_each_resource) {
    const auto priority = [](const std::string& conf) {
        Site site{"QueueTimeWeight=0 " + conf};
        for (const char* user : {"ann", "ann", "bob"}) {
            site.queue.push_back(site.job({.user = user, .cpus = 3}));
            site.queue.back().state = JobState::running;
        }
        Job job = site.job({.cpus = 4, .limit = minutes{10}});
        job.nodes = 2;
        job.nodes_requested = true;
        job.memory_mb = 64'000;
        job.disk_mb = 500;
        return site.priority(job);
    };
    ck_assert_uint_eq(priority("NodeWeight=5"), 10);
    ck_assert_uint_eq(priority("ProcWeight=5 ResWeight=3"), 60);
    ck_assert_uint_eq(priority("ProcWeight=5 ProcCap=3"), 15);
    ck_assert_uint_eq(priority("ProcWeight=5 ResCap=12 ResWeight=2"), 24);
    ck_assert_uint_eq(priority("ProcWeight=5 ProcCap=-3"), 20);
    ck_assert_uint_eq(priority("MemWeight=1"), 64'000);
    ck_assert_uint_eq(priority("DiskWeight=1"), 500);
    ck_assert_uint_eq(priority("PSWeight=1"), 2400);
    ck_assert_uint_eq(priority("WallTimeWeight=1"), 600);
    ck_assert_uint_eq(priority("PEWeight=1"), 16);  // a quarter of the memory, of 64 processors
    ck_assert_uint_eq(priority("UProcWeight=1"), 6);
    ck_assert_uint_eq(priority("UJobWeight=1"), 2);
}

SCENARIO(maui_counts_nodes_only_if_requested) {
    ck_assert_uint_eq(Site{"NodeWeight=100"}.priority_of({}), 10);
}

SCENARIO(maui_finds_a_limit_for_a_job_without_one) {
    Site site{"QueueTimeWeight=0 WallTimeWeight=1 AssumedTimeLimit=02:00:00"};
    Job job = site.job({.limit = Seconds{0}});
    ck_assert_uint_eq(site.priority(job), 7200);
    site.cluster.partitions[job.partition].max_time = hours{5};
    ck_assert_uint_eq(site.priority(job), 18'000);
    site.cluster.partitions[job.partition].default_time = hours{1};
    ck_assert_uint_eq(site.priority(job), 3600);
    job.time_limit = unlimited_time;
    ck_assert_uint_eq(site.priority(job), 18'000);
}

SCENARIO(maui_queue_time_target_compares_the_wait) {
    Site site{"QueueTimeWeight=0 TargetQueueTimeWeight=1000\nQOS=DEFAULT QTTarget=01:00:00"};
    ck_assert_uint_eq(site.priority_of({.wait = Seconds{3598}}), 250);
    ck_assert_uint_eq(site.priority_of({.wait = minutes{10}}), 1);
    ck_assert_int_eq(site.figure_of({.wait = hours{1}}), 1'000'000'000);
}

SCENARIO(maui_credentials_inherit_from_default_but_a_qos_does_not) {
    Site site{
        "QueueTimeWeight=0 UserWeight=1 AccountWeight=10 QOSWeight=1000 ClassWeight=100 QList=q\n"
        "User=DEFAULT Priority=7\nUser=Bob Priority=0\nUser=cy Priority=2\nAccount=LAB Priority=3\n"
        "QOS=DEFAULT Priority=5\nClass=batch Priority=1\nGroup=vip ClassWeight=400"};
    ck_assert_uint_eq(site.priority_of({.user = "bob"}), 5137);
    ck_assert_uint_eq(site.priority_of({.user = "Cy", .qos = "q"}), 132);
    ck_assert_uint_eq(site.priority_of({.group = "vip"}), 5437);
}

SCENARIO(maui_places_a_job_that_it_knows_nothing_of) {
    const Site site{"UserWeight=1\nUser=DEFAULT Priority=70"};
    ck_assert_uint_eq(site.priority(Job{.association = 9, .group_id = 5}), 70);
    expect_contains(site.read(Job{}).explanation.terms[0].cause, "its user has priority 70");
}

SCENARIO(maui_wait_runs_from_the_chosen_clock) {
    const auto priority = [](const char* conf) {
        Site site{conf};
        Job job = site.job({.wait = minutes{10}});
        job.eligible -= minutes{10};
        job.submit -= minutes{20};
        return site.priority(job);
    };
    ck_assert_uint_eq(priority(""), 10);
    ck_assert_uint_eq(priority("WaitFrom=eligible"), 20);
    ck_assert_uint_eq(priority("WaitFrom=submit"), 30);
}

SCENARIO(maui_nice_comes_after_the_floor_and_the_ceiling) {
    Site site{"UserWeight=1\nUser=low Priority=-500\nUser=top Priority=2000000000"};
    Job low = site.job({.user = "low"});
    Job top = site.job({.user = "top"});
    low.nice = top.nice = -40;
    ck_assert_uint_eq(site.priority(low), 41);
    ck_assert_int_eq(site.read(top).own_figure, 1'000'000'040);
    ck_assert_uint_eq(site.priority(top), 2'000'000'050);
}

SCENARIO(maui_counts_lower_jobs_that_started_first) {
    Site site{"QueueTimeWeight=0 BypassWeight=1000 ProcWeight=1"};
    for (const unsigned cpus : {10, 2, 3, 20}) site.queue.push_back(site.job({.cpus = cpus}));
    ck_assert_uint_eq(site.priority(site.queue[0]), 10);
    site.now += minutes{1};
    for (std::size_t at = 1; at < site.queue.size(); ++at) {
        site.queue[at].state = JobState::running;
        site.queue[at].start = site.now;
    }
    ck_assert_uint_eq(site.priority(site.queue[0]), 2010);
    site.now += minutes{1};
    site.queue.resize(1);
    ck_assert_uint_eq(site.priority(site.queue[0]), 2010);
}

/// Each QOS's priority tells which one the job got.
std::uint32_t qos_given(const std::string& conf, const char* requested = "normal") {
    return Site{
        "QueueTimeWeight=0 QOSWeight=1\nQOS=DEFAULT Priority=9\nQOS=q1 Priority=1\n"
        "QOS=q2 Priority=2\nQOS=q3 Priority=3\nQOS=normal Priority=4\n" +
        conf}
        .priority_of({.qos = requested});
}

SCENARIO(maui_default_qos_follows_the_order_of_credentials) {
    ck_assert_uint_eq(qos_given(""), 9);
    ck_assert_uint_eq(qos_given("QDef=q1"), 1);
    ck_assert_uint_eq(qos_given("QDef=q1\nClass=batch QDef=q2"), 2);
    ck_assert_uint_eq(qos_given("Class=batch QDef=q2\nAccount=lab QDef=q3"), 3);
    ck_assert_uint_eq(qos_given("Account=lab QDef=q3\nGroup=staff QDef=q1"), 1);
    ck_assert_uint_eq(qos_given("Group=staff QDef=q1\nUser=DEFAULT QDef=q2"), 2);
    ck_assert_uint_eq(qos_given("User=DEFAULT QDef=q2\nUser=ann QDef=q3"), 3);
    // Her own list hides DEFAULT's, so its QDef is not allowed.
    ck_assert_uint_eq(qos_given("User=DEFAULT QDef=q2\nUser=ann QList=q3"), 9);
}

SCENARIO(maui_grants_a_requested_qos_that_the_lists_allow) {
    ck_assert_uint_eq(qos_given("", "q1"), 9);
    ck_assert_uint_eq(qos_given("User=ann QList=q1\nGroup=staff QList=q2", "q2"), 2);
    ck_assert_uint_eq(qos_given("User=DEFAULT QList=q1\nUser=ann Priority=5", "q1"), 1);
    const std::string both =
        "User=ann QList=q1\nGroup=staff QList=q1,q2,q3&\nClass=batch QList=q3,q2&\n";
    ck_assert_uint_eq(qos_given(both, "q3"), 3);
    ck_assert_uint_eq(qos_given(both, "q1"), 2);  // the earliest that is allowed
    ck_assert_uint_eq(qos_given(both + "Account=lab QList=q1^", "q3"), 1);
    ck_assert_uint_eq(qos_given("User=ann QDef=q1 QList=normal"), 1);
    ck_assert_uint_eq(qos_given("UnrequestedQOS=none\nUser=ann QDef=q1 QList=normal"), 4);
}

SCENARIO(maui_refuses_bad_settings_by_line) {
    const auto refusal = [](const std::string& line) {
        return failure_of([&] { Site{"ClassWeight=1\n" + line}; });
    };
    expect_contains(refusal("ServWeight=1"),
                    "fairway.conf:2: ServWeight=1: policy=maui has no such key");
    expect_contains(refusal("UserWeight=1.9"), "whole number");
    expect_contains(refusal("FSInterval=86400"), "HH:MM:SS");
    expect_contains(refusal("FSInterval=12:00"), "HH:MM:SS");
    expect_contains(refusal("FSInterval=0"), "at least 1 second");
    expect_contains(refusal("FSDepth=25"), "from 1 to 24");
    expect_contains(refusal("FSDecay=1.5"), "from 0 to 1");
    expect_contains(refusal("FSPolicy=UtilizedPS"), "DedicatedPES");
    expect_contains(refusal("User=ann FSTarget=5^"), "25+ for a floor");
    expect_contains(refusal("User=ann XFTarget=5"), "a User line takes");
    expect_contains(refusal("User= Priority=5"), "one name");
    expect_contains(refusal("User=ann QList=a:b"), "between commas");
    expect_contains(refusal("UserWeight=1 User=ann"), "start a new line");
    expect_contains(refusal("Priority=5"), "on the line of its");
    expect_contains(refusal("Window=0 User=ann Usage=5"), "Total= first");
    std::string many;
    for (int qos = 0; qos < 256; ++qos) many += "QOS=q" + std::to_string(qos) + '\n';
    expect_contains(refusal(many), "fairway.conf:257: QOS=q255: at most 255");
}

}  // namespace
}  // namespace fairway::maui::test
