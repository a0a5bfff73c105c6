// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/plan/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "rules/job_names.hpp"
#include "simulator/jobs/snapshot_jobs.hpp"
#include "simulator/replay.hpp"
#include "simulator/scheduler_settings.hpp"
#include "support/check.hpp"

namespace fairway::simulator::planning {
namespace {

using std::chrono::hours;
using std::chrono::minutes;
using test::expect_text;

constexpr Time now = from_epoch(1'800'000'000);

/// Nodes of 4 CPUs, and ana's jobs of an hour. Each job has a lower priority than the one before.
struct Site {
    Snapshot snapshot{.taken = now, .has_jobs = true, .has_all_limits = true};

    explicit Site(Index nodes = 1) {
        Cluster& cluster = snapshot.cluster;
        cluster.tree = {{}, {.parent = 0}, {.parent = 1, .is_user = true}};
        cluster.names = {
            {.account = "root"}, {.account = "lab"}, {.account = "lab", .user = "ana"}};
        cluster.partitions = {{.name = "main"}};
        cluster.qos = {{.name = "normal"}};
        snapshot.jobs.reserve(100);
        snapshot.nodes.emplace();
        snapshot.reservations.emplace();
        snapshot.licences.emplace();
        for (Index at = 0; at < nodes; ++at) {
            snapshot.nodes->push_back(
                {.name = fmt::format("n{}", at), .tres = {4, 1000, 0, 1, 4}, .partitions = {0}});
        }
    }

    JobRecord& pending(std::uint32_t cpus, std::string dependency = "") {
        const auto id = static_cast<std::uint32_t>(snapshot.jobs.size() + 1);
        return snapshot.jobs.emplace_back(JobRecord{.job = {.id = id,
                                                            .association = 2,
                                                            .partition = 0,
                                                            .qos = 0,
                                                            .cpus = cpus,
                                                            .submit = now - hours{9},
                                                            .eligible = now - hours{9},
                                                            .time_limit = hours{1}},
                                                    .tres = {cpus, 0, 0, 1, cpus},
                                                    .name = fmt::format("job{}", id),
                                                    .user = "ana",
                                                    .account = "lab",
                                                    .priority = 1000 - id,
                                                    .placements = {{0, 0, 1000 - id}},
                                                    .dependency = std::move(dependency)});
    }

    JobRecord& running(std::uint32_t cpus, minutes left, std::string nodes = "n0") {
        JobRecord& record = pending(cpus);
        record.job.state = JobState::running;
        record.end = now + left;
        record.job.start = record.end - hours{1};
        record.nodes = std::move(nodes);
        record.placements.clear();
        return record;
    }

    JobRecord& array(std::uint32_t cpus, std::string tasks, std::uint32_t throttle = 0) {
        JobRecord& record = pending(cpus);
        record.array_id = record.job.id;
        record.array_tasks = std::move(tasks);
        record.array_throttle = throttle;
        return record;
    }

    /// For each pending job, "MINUTE[-MINUTE] CAUSE [JOB] [NAME]", or its verdict.
    [[nodiscard]] std::string planned(PlanRequest request = {}) const {
        constexpr std::array verdicts{"", "held", "never", "stuck", "horizon", "budget", "unknown"};
        constexpr std::array causes{"",       " end",   " turn",     " reservation", " licence",
                                    " limit", " after", " throttle", " begin",       " preempts"};
        const bool wants_all = request.wanted.empty();
        for (const JobRecord& record : snapshot.jobs) {
            if (wants_all && record.pending()) request.wanted.push_back(&record);
        }
        const auto when = [&](Verdict verdict, Time time) {
            return verdict == Verdict::starts ? std::to_string((time - now) / minutes{1})
                                              : verdicts.at(static_cast<std::size_t>(verdict));
        };
        std::vector<std::string> lines;
        for (const PlannedStart& start : plan(snapshot, request).starts) {
            std::string& line = lines.emplace_back(when(start.verdict, start.first));
            if (const auto last = when(start.last_verdict, start.last); last != line)
                line += '-' + last;
            line += causes.at(static_cast<std::size_t>(start.cause.kind));
            if (start.cause.job != nullptr) line += ' ' + job_label(*start.cause.job);
            if (!start.cause.name.empty()) line += ' ' + start.cause.name;
        }
        return fmt::format("{}", fmt::join(lines, ", "));
    }

    [[nodiscard]] Replay replayed(const Trace& trace) const {
        return replay(trace, scenario_of(snapshot, scheduler_of(snapshot)));
    }
};

}  // namespace

SCENARIO(jobs_start_as_others_reach_their_limits) {
    Site site;
    site.running(3, minutes{20});
    site.pending(4);
    site.pending(1);
    site.pending(1).job.time_limit = minutes{15};
    expect_text(site.planned(), "20 end 1, 80 end 2, 0");
    expect_text(site.planned({.wanted = {&site.snapshot.jobs[2]}}), "80 end 2");
}

SCENARIO(a_job_that_runs_has_what_its_nodes_have_in_use) {
    Site site{2};
    site.running(6, minutes{20}, "n[0-1]").job.nodes = 2;
    (*site.snapshot.nodes)[0].allocated = {4};
    (*site.snapshot.nodes)[1].allocated = {2};
    site.pending(2).job.nodes_requested = true;
    expect_text(site.planned(), "0");
}

SCENARIO(each_type_of_dependency_lets_go_at_its_own_time) {
    Site site{4};
    site.running(1, minutes{20});
    site.pending(1, "afterok:1(unfulfilled)");
    site.pending(1, "after:1+45(unfulfilled)");
    site.pending(1, "after:2+3");
    site.pending(1, "afterany:1:2");
    site.pending(1, "afterany:2?afterok:1");
    site.pending(1, "afternotok:1");
    site.pending(1, "afterok:99(failed),afterok:1");
    site.pending(1, "afterok:99(failed)?afterok:1");
    site.pending(1, "afterok:98");
    expect_text(site.planned(),
                "20 after 1, 5 after 1, 23 after 2, 80 after 2, 20 after 1, unknown after 1, "
                "never, 20 after 1, 0");
}

SCENARIO(singletons_take_turns_after_any_namesake_that_runs) {
    Site site;
    site.pending(1, "singleton").name = "fit";
    site.pending(1, "singleton").name = "fit";
    site.pending(1, "singleton");
    site.running(1, minutes{10}).name = "fit";
    expect_text(site.planned(), "10 after 4, 70 after 1, 0");
}

SCENARIO(what_depends_on_a_job_with_no_start_has_none) {
    Site site;
    site.pending(1).hold = Hold::user;
    site.pending(1, "afterany:1");
    site.pending(1, "afterany:2");
    site.pending(5);
    site.pending(1, "afterany:6");
    site.pending(1, "afterany:5");
    expect_text(site.planned(), "held, stuck after 1, stuck after 2, never, never, never");
}

SCENARIO(an_array_goes_as_fast_as_its_throttle_and_the_nodes_allow) {
    Site site;
    site.array(1, "0-9%2", 2);
    site.array(1, "1-9:2");
    site.pending(1, "afterok:1_*");
    site.pending(1, "afterok:1_3");
    expect_text(site.planned(), "0-240, 0-120, 300 after 1_[0-9%2], 120 after 1_[0-9%2]");
    expect_text(site.planned({.wanted = {&site.snapshot.jobs[0]}, .most_tasks = 5}), "0-120");
}

SCENARIO(tasks_that_run_count_against_the_throttle) {
    Site site;
    site.array(1, "1-2%1", 1);
    JobRecord& task = site.running(1, minutes{30});
    task.array_id = 1;
    task.array_tasks = "0";
    expect_text(site.planned(), "30-90 throttle 1_0");
}

SCENARIO(a_task_follows_its_counterpart) {
    Site site;
    site.array(1, "0-2%1", 1);
    site.array(1, "0-2").dependency = "aftercorr:1_*(unfulfilled)";
    expect_text(site.planned(), "0-120, 60-180 after 1_[0-2%1]");
}

SCENARIO(a_begin_time_delays_a_job_and_a_deadline_cancels_it) {
    Site site;
    site.running(4, minutes{30});
    site.pending(4).deadline = now + minutes{80};
    site.pending(1).job.eligible = now + minutes{45};
    site.pending(1, "afterany:2");
    expect_text(site.planned(), "never, 45 begin, 30 end 1");
}

SCENARIO(a_limit_or_a_licence_is_named_with_the_job_that_makes_room) {
    Site site{2};
    site.snapshot.config = {{"AccountingStorageEnforce", "limits"}};
    site.snapshot.cluster.limits[1].grp_jobs = 2;
    site.snapshot.association_use[1].jobs = 2;
    site.snapshot.licences = {{.name = "matlab", .total = 1, .used = 1}};
    site.running(1, minutes{10});
    site.running(1, minutes{30}).licences = "matlab";
    site.pending(1).job.time_limit = minutes{5};
    site.pending(1).licences = "matlab";
    expect_text(site.planned(), "10 limit 1 GrpJobs, 30 licence 2 matlab");
}

SCENARIO(a_job_waits_for_maintenance_that_it_would_run_into) {
    Site site;
    site.snapshot.reservations = {
        {.name = "fix", .start = now + minutes{30}, .end = now + hours{2}, .nodes = "n0"}};
    site.pending(1);
    expect_text(site.planned(), "120 reservation fix");
}

SCENARIO(a_preempted_job_comes_back_and_a_delay_after_its_start_begins_again) {
    Site site;
    Cluster& cluster = site.snapshot.cluster;
    cluster.partitions.push_back({.name = "owners", .tier = 2});
    (*site.snapshot.nodes)[0].partitions = {0, 1};
    site.snapshot.queue_rules.preemption = Preemption::partition_tier;
    site.snapshot.queue_rules.shared_nodes = {{1}, {0}};
    site.snapshot.config = {{"PreemptType", "preempt/partition_prio"}, {"PreemptMode", "REQUEUE"}};
    site.running(3, minutes{55});
    JobRecord& owner = site.pending(2);
    owner.job.partition = owner.placements[0].partition = 1;
    site.pending(1, "after:1+10");
    expect_text(site.planned(), "0 preempts 1, 70 after 1");
}

SCENARIO(a_pass_that_is_cut_short_is_followed_by_the_next) {
    Site site;
    site.snapshot.config = {{"SchedulerType", "sched/builtin"},
                            {"SchedulerParameters", "sched_max_job_start=1"}};
    site.array(1, "1-3");
    ck_assert(site.replayed(continued(site.snapshot, {})).jobs.at(2).start() == now + minutes{2});
}

SCENARIO(age_reorders_the_queue_but_not_a_priority_that_was_set) {
    Site site;
    site.snapshot.cluster.settings.weights.age = 1000;
    site.snapshot.cluster.settings.max_age = minutes{100};
    site.running(4, minutes{60});
    JobRecord& fixed = site.pending(4);
    fixed.fixed_priority = true;
    fixed.placements[0].priority = fixed.priority = 500;
    JobRecord& young = site.pending(4);
    young.job.accrue = now - minutes{10};
    young.placements[0].priority = young.priority = 100;
    expect_text(site.planned(), "120 end 3, 60 end 1");
    site.snapshot.cluster.settings.weights.fair_share = 1;
    site.snapshot.whole_tree = false;
    expect_text(site.planned(), "60 end 1, 120 end 2");
}

SCENARIO(a_job_that_is_not_yet_submitted_takes_its_place_by_its_factors) {
    Site site;
    site.running(4, minutes{2});
    site.pending(4);
    std::vector<JobRecord> extra{site.pending(4)};
    site.snapshot.jobs.pop_back();
    expect_text(site.planned({.wanted = {extra.data()}, .extra = extra}), "62 end 2");
    extra[0].job.nice = -5000;
    expect_text(site.planned({.wanted = {extra.data()}, .extra = extra}), "2 end 1");
}

SCENARIO(a_plan_says_where_it_ends) {
    Site site{2};
    site.running(4, minutes{10}).job.time_limit = unlimited_time;
    site.pending(8).job.nodes = 2;
    expect_text(site.planned({.horizon = hours{50}}), "horizon");
    const JobRecord& array = site.array(4, "1-1000000");
    const PlannedStart start =
        plan(site.snapshot, {.wanted = {&array}, .budget = 20'000}).starts.at(0);
    ck_assert(start.first == now && start.last_verdict == Verdict::beyond_budget);
    ck_assert(start.not_before > now + hours{1});
    site.snapshot.nodes.reset();
    expect_text(plan(site.snapshot, {}).failure, "the nodes cannot be seen");
}

SCENARIO(a_job_past_its_limit_is_about_to_end_and_a_hidden_one_is_not) {
    Site site;
    site.snapshot.cluster.partitions[0].max_time = hours{3};
    site.running(2, minutes{-5});
    site.pending(2);
    site.pending(4);
    site.snapshot.whole_queue = false;
    (*site.snapshot.nodes)[0].allocated = {4};
    expect_text(site.planned(), "0 end 1, 180 end");
}

SCENARIO(a_trace_gives_the_true_run_times_of_a_snapshots_jobs) {
    Site site;
    site.running(4, minutes{50});
    site.array(4, "0-1");
    Trace trace{.names = {"", "ana"}, .resources = {{.cpus = 4}}};
    const auto add = [&](std::string id, minutes submit, minutes start, minutes run_time) {
        trace.jobs.push_back({.id = std::move(id),
                              .user = 1,
                              .submit = now + submit,
                              .eligible = now + submit,
                              .recorded_wait = start - submit,
                              .run_time = run_time});
    };
    add("77", hours{-10}, hours{-10}, hours{1});
    add("1", hours{-9}, minutes{-10}, minutes{15});
    add("2_0", hours{-9}, minutes{7}, minutes{20});
    add("3", minutes{1}, minutes{99}, minutes{1});
    trace = continued(site.snapshot, trace);
    const Replay result = site.replayed(trace);
    std::string starts;
    for (std::size_t at = 0; at < trace.jobs.size(); ++at) {
        starts +=
            fmt::format("{}@{} ", trace.jobs[at].id, (result.jobs[at].start() - now) / minutes{1});
    }
    expect_text(starts, "1@-10 2_0@5 2_1@25 3@85 ");
    ck_assert((trace.skipped == SkipCounts{{"ended before the snapshot", 1}}));
}

SCENARIO(a_replay_counts_each_job_that_never_ran_by_its_cause) {
    Site site;
    site.array(1, "1-3").hold = Hold::administrator;
    site.pending(1, "afterok:1");
    site.pending(1, "afternotok:4");
    site.pending(1);
    site.pending(1, "afterany:6");
    site.pending(1, "afterany:5");
    site.pending(1).deadline = now;
    ck_assert((site.replayed(continued(site.snapshot, {})).skipped ==
               SkipCounts{{"held", 3},
                          {"depends on a job that never ran", 3},
                          {"dependency never satisfied", 1},
                          {"past its deadline", 1}}));
}

}  // namespace fairway::simulator::planning
