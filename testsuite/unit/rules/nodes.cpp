// SPDX-License-Identifier: GPL-2.0-or-later
#include <string>

#include "rules/nodes/features.hpp"
#include "rules/nodes/fitter.hpp"
#include "support/check.hpp"

namespace fairway::test {
namespace {

using std::chrono::hours;

constexpr Time noon = from_epoch(1'800'000'000);

/// Nodes c1 to c3 have 8 CPUs on 4 cores and 16,000 MB, and c3 has two GPUs too.
Snapshot three_nodes() {
    Snapshot site{.taken = noon};
    site.config = {{"SelectType", "select/cons_tres"},
                   {"SelectTypeParameters", "CR_CORE_MEMORY"},
                   {"DefMemPerCPU", "100"}};
    site.cluster.partitions = {
        {.name = "cpu", .tres = {24, 48000, 0, 3, 0}, .rules = PartitionRules{}}};
    site.nodes.emplace();
    for (const char* name : {"c1", "c2", "c3"}) {
        site.nodes->push_back({.name = name,
                               .tres = {8, 16000, 0, 1, 0},
                               .partitions = {0},
                               .sockets = 1,
                               .cores_per_socket = 4,
                               .threads_per_core = 2});
    }
    site.nodes->back().gres = {{"gpu", "a100", 2}};
    site.reservations.emplace();
    return site;
}

JobRecord asking(JobShape shape) {
    JobRecord job{.user = "ana", .account = "lab", .placements = {{.partition = 0}}};
    job.shape = std::move(shape);
    return job;
}

Fit fit_of(const Snapshot& site, const JobRecord& job, Seconds limit = hours{1}) {
    return NodeFitter{site}.fit(job, job.placements.front(), limit);
}

/// "needed/available", or "room".
std::string room_for(const Snapshot& site, const JobRecord& job) {
    const NodeFitter fitter{site};
    const Fit& fit = fitter.fit(job, job.placements.front(), hours{1});
    ck_assert(fit.verdict == FitVerdict::fits);
    const auto lack = fitter.shortage_now(fit, fit.open);
    return lack ? std::to_string(lack->needed) + "/" + std::to_string(lack->available) : "room";
}

}  // namespace

SCENARIO(a_constraint_is_read_from_left_to_right) {
    const std::vector<std::string> intel{"intel"};
    ck_assert(meets_constraint("intel|amd&ib", intel) == false);
    ck_assert(meets_constraint("amd&ib|intel", intel) == true);
    ck_assert(meets_constraint("intel|(amd&ib)", intel) == true);
    ck_assert(meets_constraint("intel,[rack1|rack2]", intel) == false);
    ck_assert(!meets_constraint("[intel*1&amd*1]", intel).has_value());
    ck_assert(!meets_constraint("intel)", intel).has_value());
}

SCENARIO(a_gres_type_may_begin_with_digits) {
    const std::vector<GresRequest> expected{
        {"gpu", "2080ti", 1}, {"gpu", "1g.5gb", 2}, {"nic", "", 1024}};
    ck_assert(parse_gres_requests("gres:gpu:2080ti,gres/gpu:1g.5gb=2,nic:1K,fpga:0",
                                  GresPer::node) == expected);
}

SCENARIO(a_task_does_not_span_nodes) {
    const Snapshot site = three_nodes();
    ck_assert(fit_of(site, asking({.cpus = 20, .tasks = 20})).verdict == FitVerdict::fits);
    const Fit fit = fit_of(site, asking({.cpus = 20, .tasks = 4, .cpus_per_task = 5}));
    ck_assert(fit.never);
    ck_assert_uint_eq(fit.shortage->available, 15);
}

SCENARIO(a_node_limit_that_may_be_slurms_estimate_proves_nothing) {
    JobShape shape{.max_nodes = 1, .cpus = 8, .tasks = 8, .memory = {{4000, MemoryPer::cpu}}};
    ck_assert(fit_of(three_nodes(), asking(shape)).never);
    shape.max_nodes_may_be_estimate = true;
    const Fit fit = fit_of(three_nodes(), asking(shape));
    ck_assert(fit.verdict == FitVerdict::unknown && !fit.never);
}

SCENARIO(hidden_nodes_leave_only_the_partitions_size_to_judge_by) {
    Snapshot site = three_nodes();
    site.nodes->pop_back();
    ck_assert(fit_of(site, asking({.gres = {{"gpu"}}})).verdict == FitVerdict::unknown);
    site.nodes.reset();
    ck_assert(fit_of(site, asking({.min_nodes = 3})).verdict == FitVerdict::unknown);
    ck_assert(fit_of(site, asking({.min_nodes = 4})).never);
}

SCENARIO(memory_is_short_only_where_it_is_a_consumable_resource) {
    Snapshot site = three_nodes();
    for (Node& node : *site.nodes) node.allocated = {2, 15000, 0, 0, 0};
    const JobRecord job = asking({.memory = {{4000}}});
    expect_text(room_for(site, job), "4000/1000");
    site.config[1].value = "CR_CORE";
    expect_text(room_for(site, job), "room");
    site.config[0].value = "select/linear";
    expect_text(room_for(site, job), "8/6");
}

SCENARIO(memory_for_each_cpu_is_taken_for_whole_cores) {
    Snapshot site = three_nodes();
    for (Node& node : *site.nodes) node.allocated = {2, 13000, 0, 0, 0};
    expect_text(room_for(site, asking({.memory = {{2000, MemoryPer::cpu}}})), "4000/3000");
}

SCENARIO(a_job_does_not_join_those_of_a_partition_that_oversubscribes) {
    Snapshot site = three_nodes();
    site.cluster.partitions.push_back({.name = "shared", .rules = PartitionRules{}});
    site.jobs.push_back({.job = {.partition = 1, .state = JobState::running}, .nodes = "c[1-3]"});
    expect_text(room_for(site, asking({})), "room");
    site.cluster.partitions.back().rules->jobs_per_cpu = 2;
    expect_text(room_for(site, asking({})), "1/0");
}

SCENARIO(select_linear_ignores_max_cpus_per_node) {
    Snapshot site = three_nodes();
    site.cluster.partitions.front().rules->max_cpus_per_node = 6;
    const JobRecord job = asking({.cpus = 8, .cpus_per_node = 8});
    ck_assert(fit_of(site, job).never);
    site.config[0].value = "select/linear";
    ck_assert(fit_of(site, job).verdict == FitVerdict::fits);
}

SCENARIO(a_job_that_names_more_nodes_than_it_needs_chooses_among_them) {
    Snapshot site = three_nodes();
    site.nodes->front().state = NodeState::drained;
    JobRecord job = asking({.min_nodes = 2, .cpus = 2});
    job.required_nodes = "c[1-2]";
    ck_assert(fit_of(site, job).verdict == FitVerdict::node_state);
    job.shape = JobShape{};
    ck_assert_uint_eq(size_of(fit_of(site, job).open), 1);
}

SCENARIO(a_window_stops_only_a_job_that_would_reach_it) {
    Snapshot site = three_nodes();
    site.reservations = {{{"maint", noon + hours{5}, noon + hours{6}, {}, "c[1-3]"}}};
    JobRecord job = asking({});
    ck_assert(fit_of(site, job, hours{5}).verdict == FitVerdict::fits);
    ck_assert(fit_of(site, job, hours{30}).verdict == FitVerdict::window);
    ck_assert(!fit_of(site, job, hours{30}).never);
    site.reservations->front().repeats = Recurrence::daily;
    ck_assert(fit_of(site, job, hours{30}).never);
    ck_assert(!fit_of(site, job, hours{20}).never);
    job.least_time = hours{4};
    ck_assert(fit_of(site, job, hours{30}).verdict == FitVerdict::fits);
    site.config.push_back({"SchedulerType", "sched/builtin"});
    ck_assert(fit_of(site, job, hours{30}).verdict == FitVerdict::window);
}

SCENARIO(a_job_that_begins_after_a_window_does_not_meet_it) {
    Snapshot site = three_nodes();
    site.reservations = {{{"maint", noon + hours{5}, noon + hours{6}, {}, "c[1-3]"}}};
    JobRecord job = asking({});
    job.job.eligible = noon + hours{6};
    ck_assert(fit_of(site, job, hours{30}).verdict == FitVerdict::fits);
}

SCENARIO(a_magnetic_reservation_keeps_out_only_those_whom_it_does_not_admit) {
    Snapshot site = three_nodes();
    site.reservations = {{{.name = "lab",
                           .start = noon,
                           .end = noon + hours{6},
                           .nodes = "c[1-3]",
                           .users = {"ana"},
                           .magnetic = true}}};
    JobRecord job = asking({});
    ck_assert(fit_of(site, job).verdict == FitVerdict::fits);
    job.user = "bob";
    ck_assert(fit_of(site, job).verdict == FitVerdict::window);
    job.reservation = "lab";
    ck_assert(fit_of(site, job).verdict == FitVerdict::reservation_denied);
}

SCENARIO(a_reservation_of_cores_splits_a_node) {
    Snapshot site = three_nodes();
    site.reservations = {{{.name = "some",
                           .start = noon,
                           .end = noon + hours{6},
                           .nodes = "c1",
                           .tres = {2, 0, 0, 0, 0}}}};
    site.nodes->front().allocated = {2, 200, 0, 0, 0};
    JobRecord job = asking({.cpus = 6, .cpus_per_node = 6});
    job.required_nodes = "c1";
    expect_text(room_for(site, job), "6/4");
    job.reservation = "some";
    ck_assert(fit_of(site, job).verdict == FitVerdict::reservation_too_small);
}

SCENARIO(jobs_compete_only_for_nodes_that_both_could_use) {
    const Snapshot site = three_nodes();
    const NodeFitter fitter{site};
    const auto fit = [&](const JobRecord& job) {
        return fitter.fit(job, job.placements.front(), hours{1});
    };
    const JobRecord gpu = asking({.gres = {{"gpu"}}});
    JobRecord other = asking({});
    ck_assert(may_share_nodes(fit(gpu), fit(other)));
    other.excluded_nodes = "c3";
    ck_assert(!may_share_nodes(fit(gpu), fit(other)));
    other.excluded_nodes.clear();
    other.required_nodes = "c2";
    ck_assert(!may_share_nodes(fit(gpu), fit(other)));
}

SCENARIO(one_free_licence_is_enough_of_alternatives) {
    Snapshot site = three_nodes();
    site.licences = {{{"matlab", 2, 2}, {"octave", 1}}};
    JobRecord job = asking({});
    job.licences = "matlab,octave";
    ck_assert_uint_eq(licence_shortages(site, job, {noon, hours{1}}).size(), 1);
    job.licences = "matlab|octave";
    ck_assert(licence_shortages(site, job, {noon, hours{1}}).empty());
}

}  // namespace fairway::test
