// SPDX-License-Identifier: GPL-2.0-or-later
#include <cstdlib>
#include <ctime>

#include "small_site.hpp"
#include "support/check.hpp"

namespace fairway::simulator::small_site {
namespace {

constexpr SchedulerSettings strict{.backfill = false};

void expect(const Snapshot& site, const std::vector<Ask>& asks, std::string_view runs,
            const SchedulerSettings& settings = {}) {
    test::expect_text(Play{scenario_of(site, settings), asks}.runs(), runs);
}

Snapshot with_reservation(Index nodes, Reservation reservation, int start, int end) {
    Snapshot site = site_of(nodes);
    reservation.name = "class";
    reservation.start = at_minute(start);
    reservation.end = at_minute(end);
    site.reservations = {reservation};
    return site;
}

Snapshot preempting(Index nodes, Preemption by) {
    Snapshot site = site_of(nodes);
    site.queue_rules.preemption = by;
    return site;
}

Ask gres(std::string name, std::string type, std::uint64_t count) {
    return {.shape = {.gres = {{std::move(name), std::move(type), count}}}};
}

const Ask in_class{.needs = {.reservation = "class"}};
const Ask wide{.shape = tasks(8)};

}  // namespace

SCENARIO(tasks_fill_whatever_is_free_but_keep_to_their_count_of_nodes) {
    const Ask two{.shape = tasks(2), .needs = {.required_nodes = "n0"}};
    const Ask three{.shape = tasks(3), .needs = {.required_nodes = "n1"}};
    expect(site_of(3), {two, three, {.shape = tasks(7)}}, "0-60 0-60 0-60");
    expect(site_of(3), {two, three, {.shape = tasks(6, 2)}}, "0-60 0-60 0-60");
    expect(site_of(3), {two, three, {.shape = tasks(7, 2)}}, "0-60 0-60 60-120");
    expect(site_of(3), {{.shape = tasks(9, 2)}}, "-");
}

SCENARIO(memory_for_each_cpu_limits_the_tasks_on_a_node) {
    Ask hungry{.shape = tasks(4)};
    hungry.shape.memory = {4000, MemoryPer::cpu};
    expect(site_of(2), {hungry, hungry}, "0-60 60-120");
}

SCENARIO(types_of_gpu_and_other_gres_are_counted_on_each_node) {
    Snapshot site = site_of(1);
    (*site.nodes)[0].gres = {{"gpu", "a100", 1}, {"gpu", "v100", 2}, {"nic", "", 1}};
    expect(site, {gres("gpu", "a100", 1), gres("gpu", "v100", 2), gres("gpu", "a100", 1)},
           "0-60 0-60 60-120");
    expect(site, {gres("gpu", "", 2), gres("gpu", "v100", 2)}, "0-60 60-120");
    expect(site, {gres("nic", "", 1), gres("nic", "", 1), gres("gpu", "h100", 1)}, "0-60 60-120 -");
}

SCENARIO(a_job_that_waits_for_a_feature_blocks_its_partition_but_one_with_named_nodes_does_not) {
    Snapshot site = site_of(2);
    (*site.nodes)[0].features = {"amd", "ib"};
    const Ask amd{.needs = {.features = "(intel|amd)&ib"}};
    const Ask named{.needs = {.required_nodes = "n0"}};
    expect(site, {amd, amd, {}}, "0-60 60-120 60-120", strict);
    expect(site, {named, named, {}}, "0-60 60-120 0-60", strict);
}

SCENARIO(maintenance_stops_only_jobs_that_would_reach_into_it) {
    const Snapshot site = with_reservation(1, {.nodes = "n0", .maintenance = true}, 60, 120);
    expect(site, {{.minutes = 61}, {}}, "120-181 0-60", strict);
    expect(site, {{.minutes = 90, .least_minutes = 30}}, "0-60");
}

SCENARIO(the_main_scheduler_passes_over_a_job_that_waits_for_a_reservations_end) {
    const Snapshot site = with_reservation(2, {.nodes = "n0"}, 0, 100);
    expect(site, {wide, {.minutes = 120}}, "120-180 0-120");
}

SCENARIO(a_reservations_jobs_go_first_and_end_with_it) {
    Reservation held{.nodes = "n0", .users = {"ana"}};
    expect(with_reservation(2, held, 30, 120), {in_class, in_class, in_class}, "30-90 90-120 -");
    expect(with_reservation(2, held, 0, 120), {{.needs = in_class.needs, .user = 2}}, "-");
    held.flexible = true;
    expect(with_reservation(2, held, 0, 30), {{}, in_class, in_class}, "60-120 0-60 0-60");
}

SCENARIO(a_magnetic_reservation_draws_in_those_who_may_use_it) {
    const Reservation held{.nodes = "n0", .users = {"ana"}, .magnetic = true};
    expect(with_reservation(1, held, 0, 200), {{.user = 2}, {}}, "200-260 0-60");
}

SCENARIO(a_reservation_of_cores_splits_a_node) {
    const Reservation held{.nodes = "n0", .whole_nodes = false, .cores = {{"n0", 3}}};
    const Ask inside{.shape = tasks(2), .needs = in_class.needs};
    const Ask outside{.shape = tasks(1)};
    expect(with_reservation(1, held, 0, 500), {inside, inside, outside, outside},
           "0-60 60-120 0-60 60-120");
}

SCENARIO(a_reservation_on_weekdays_leaves_the_weekend_free) {
    setenv("TZ", "UTC", 1);
    tzset();
    const Reservation held{.repeats = Recurrence::weekday, .nodes = "n0"};
    expect(with_reservation(1, held, 0, 60), {{.minutes = 4200}, {.minutes = 120}},
           "60-4260 4380-4500");
}

SCENARIO(a_job_that_lacks_a_licence_keeps_its_place_only_under_bf_licenses) {
    const Ask one{.needs = {.licences = "cfd"}};
    const Ask both{.needs = {.licences = "cfd:2"}};
    const Ask longer{.minutes = 90, .needs = one.needs};
    expect(site_of(3), {one, both, longer}, "0-60 90-150 0-90");
    expect(site_of(3), {one, both, longer, {.minutes = 30, .needs = one.needs}},
           "0-60 60-120 120-210 0-30", {.bf_licenses = true});
    expect(with_reservation(3, {.licences = "cfd:1", .any_nodes = true}, 30, 100), {both},
           "100-160");
}

SCENARIO(a_job_in_two_partitions_runs_once_in_the_first_with_room) {
    Snapshot site = site_of(2);
    (*site.nodes)[0].partitions = {0};
    (*site.nodes)[1].partitions = {1};
    const Ask either{.partitions = {0, 1}};
    expect(site, {either, either, either}, "0-60 0-60 60-120");
    expect(site, {{.partitions = {0, 1}, .tasks = 3}}, "0-60,0-60,60-120");
}

SCENARIO(an_outage_that_is_not_a_drain_requeues_the_job) {
    for (const bool drained : {true, false}) {
        Scenario scenario = scenario_of(site_of(1), {});
        scenario.outages = {{"n0", at_minute(10), at_minute(100), drained}};
        test::expect_text(Play{scenario, {{}, {}}}.runs(),
                          drained ? "0-60 100-160" : "0-10,100-160 160-220");
    }
}

SCENARIO(each_mode_of_preemption_by_either_rule) {
    for (const Preemption by : {Preemption::qos, Preemption::partition_tier}) {
        Snapshot site = preempting(1, by);
        const std::vector<Ask> asks{{}, {.minutes = 30, .partitions = {1}, .qos = 1, .submit = 10}};
        expect(site, asks, "0-10 10-40", {.preempt_mode = PreemptMode::cancel});
        expect(site, asks, "0-10,40-100 10-40", {.preempt_mode = PreemptMode::requeue});
        expect(site, asks, "0-90 10-40", {.preempt_mode = PreemptMode::suspend});
        expect(site, asks, "0-25 25-55",
               {.preempt_mode = PreemptMode::cancel, .preempt_exempt_time = Seconds{25 * minute}});
        site.cluster.qos[0].grace_time = site.cluster.partitions[0].grace_time = Seconds{300};
        expect(site, asks, "0-15 15-45", {.preempt_mode = PreemptMode::cancel});
    }
}

SCENARIO(the_fewest_victims_go_and_the_smallest_or_youngest_first) {
    const Ask owner{.qos = 1, .submit = 10};
    const Ask one{.shape = tasks(1), .needs = {.required_nodes = "n0"}};
    const Ask rest{.shape = tasks(3), .needs = one.needs};
    SchedulerSettings settings{.preempt_mode = PreemptMode::cancel};
    expect(preempting(2, Preemption::qos), {one, {}, rest, owner}, "0-60 0-10 0-60 10-70",
           settings);
    const std::vector<Ask> asks{wide, {.submit = 1}, {.submit = 2}, owner};
    expect(preempting(4, Preemption::qos), asks, "0-60 1-10 2-62 10-70", settings);
    settings.preempt_youngest_first = true;
    expect(preempting(4, Preemption::qos), asks, "0-60 1-61 2-10 10-70", settings);
}

SCENARIO(a_job_goes_before_those_that_it_could_preempt) {
    Snapshot site = preempting(1, Preemption::qos);
    site.cluster.qos.push_back({.name = "other"});
    expect(site, {{.qos = 2}, {}, {.qos = 1}}, "0-60 120-180 60-120",
           {.preempt_mode = PreemptMode::cancel});
}

SCENARIO(no_room_is_kept_for_a_qos_with_noreserve) {
    Snapshot site = site_of(2);
    site.cluster.qos[1].no_reserve = true;
    expect(site, {{}, {.shape = tasks(8), .qos = 1}, {.minutes = 90}}, "0-60 90-150 0-90");
}

SCENARIO(the_components_of_a_heterogeneous_job_start_together) {
    const Ask part{.het = 7};
    expect(site_of(2), {{.partitions = {1}}, part, part, {.minutes = 90}},
           "0-60 60-120 60-120 120-210");
}

SCENARIO(what_is_left_out_is_named) {
    Snapshot site = site_of(2);
    site.cluster.partitions[0].rules = {.jobs_per_cpu = 2};
    const Play play{scenario_of(site, {}), {{.needs = {.features = "[a*1&b*1]", .licences = "x"}}}};
    const std::vector<std::string> notes = play.requests().left_out();
    ck_assert_uint_eq(notes.size(), 3);
    test::expect_contains(notes[0], "OverSubscribe lets them in: low.");
    test::expect_contains(notes[1], "[a*1&b*1]");
    test::expect_contains(notes[2], "Licences that are not known kept no job waiting: x.");
}

}  // namespace fairway::simulator::small_site
