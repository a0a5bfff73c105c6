// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "engine/policy.hpp"
#include "simulator/replay.hpp"
#include "support/property.hpp"

namespace fairway::simulator::properties {
namespace {

std::uint32_t any(std::uint32_t least, std::uint32_t most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

/// Unlike nodes in two partitions that overlap, under any policy and scheduler.
Scenario any_scenario() {
    Scenario scenario;
    scenario.partitions.resize(2);
    Cluster& cluster = scenario.site.cluster;
    for (Index node = 0, nodes = any(1, 6); node < nodes; ++node) {
        scenario.nodes.push_back({{any(1, 8), any(0, 2), any(1, 8) * 1000ULL}, any(1, 2)});
        scenario.partitions[0].nodes.push_back(node);
        if (any(0, 1) == 1) scenario.partitions[1].nodes.push_back(node);
        ++cluster.capacity.nodes;
        cluster.capacity.usable_cpus = cluster.capacity.cpus += scenario.nodes.back().size.cpus;
    }
    scenario.partitions[1].exclusive = any(0, 1) == 1;
    cluster.partitions = {{.name = "all"}, {.name = "some", .tier = any(0, 2)}};
    cluster.settings.weights = {.age = any(0, 1000), .fair_share = 1000, .size = any(0, 1000)};
    cluster.settings.half_life = std::chrono::hours{any(0, 2)};
    const std::uint32_t policy = any(0, 3);
    cluster.settings.parameters = {.policy = std::string{policy_names()[policy % 3]},
                                   .interleave = policy == 3};
    scenario.scheduler = {.default_queue_depth = any(0, 20),
                          .backfill = any(0, 3) > 0,
                          .bf_resolution = Seconds{any(1, 300)},
                          .bf_window = std::chrono::minutes{any(1, 200)},
                          .bf_max_job_test = any(1, 30),
                          .bf_max_job_user = any(0, 3)};
    return scenario;
}

Trace any_trace() {
    Trace trace{.names = {"", "all", "some", "ana", "ben", "chen", "lab", "shop"}};
    Time submit = from_epoch(1'700'000'000);
    for (Index row = 0, rows = any(1, 60); row < rows; ++row) {
        const std::uint32_t nodes = any(1, 3);
        trace.resources.push_back({.cpus = nodes * any(1, 4),
                                   .nodes = nodes,
                                   .gpus = nodes * (any(0, 5) / 4),
                                   .memory_mb = nodes * any(0, 3000)});
        submit += Seconds{any(0, 1) * any(0, 300)};
        trace.jobs.push_back({.user = any(3, 5),
                              .account = any(6, 7),
                              .partition = any(1, 2),
                              .resources = row,
                              .submit = submit,
                              .eligible = submit + Seconds{any(0, 4) / 4 * 500},
                              .run_time = Seconds{any(0, 9) == 0 ? 0 : any(1, 1800)},
                              .time_limit = std::chrono::minutes{any(0, 60)}});
    }
    return trace;
}

Amount on_each_node(const Resources& whole) {
    return {whole.cpus / whole.nodes, whole.gpus / whole.nodes, whole.memory_mb / whole.nodes};
}

struct Played {
    Scenario scenario = any_scenario();
    Trace trace = any_trace();
    /// By job, the nodes of each time that it ended.
    std::multimap<Index, std::vector<Index>> ends;
    Replay result = replay(trace, scenario, [this](Index job, std::span<const Index> nodes) {
        ends.emplace(job, std::vector<Index>{nodes.begin(), nodes.end()});
    });

    [[nodiscard]] Time start(Index job) const {
        return trace.jobs[job].eligible + result.jobs[job].wait;
    }
    [[nodiscard]] bool runs_at(Index job, Time time) const {
        return start(job) <= time && time < start(job) + trace.jobs[job].run_time;
    }
    [[nodiscard]] const PartitionNodes& partition(Index job) const {
        return scenario.partitions[trace.jobs[job].partition - 1];
    }
};

}  // namespace

PROPERTY(no_node_is_overcommitted) {
    const Played played;
    for (const auto& [starter, unused] : played.ends) {
        std::vector<Amount> used(played.scenario.nodes.size());
        for (const auto& [job, nodes] : played.ends) {
            if (!played.runs_at(job, played.start(starter))) continue;
            for (const Index node : nodes) {
                const Amount& size = played.scenario.nodes[node].size;
                used[node] += played.partition(job).exclusive
                                  ? size
                                  : on_each_node(played.trace.resources[job]);
                RC_ASSERT(size.holds(used[node]));
            }
        }
    }
}

PROPERTY(no_job_starts_before_it_is_submitted_and_eligible) {
    const Played played;
    for (const auto& [job, nodes] : played.ends) {
        RC_ASSERT(to_epoch(played.start(job)) >= to_epoch(played.trace.jobs[job].eligible));
    }
}

PROPERTY(every_job_that_fits_runs_once_on_its_own_partition) {
    const Played played;
    std::size_t unfit = 0;
    for (Index job = 0; job < played.trace.jobs.size(); ++job) {
        const Resources& wanted = played.trace.resources[job];
        std::vector<Index> able = played.partition(job).nodes;
        std::erase_if(able, [&](Index node) {
            return !played.scenario.nodes[node].size.holds(on_each_node(wanted));
        });
        const bool fits = able.size() >= wanted.nodes;
        unfit += fits ? 0 : 1;
        RC_ASSERT(played.result.jobs[job].ran() == fits);
        RC_ASSERT(played.ends.count(job) == (fits ? 1U : 0U));
        if (!fits) continue;
        std::vector<Index> nodes = played.ends.find(job)->second;
        std::sort(nodes.begin(), nodes.end());
        RC_ASSERT(nodes.size() == wanted.nodes);
        RC_ASSERT(std::includes(able.begin(), able.end(), nodes.begin(), nodes.end()));
    }
    const SkipCounts expected = unfit > 0 ? SkipCounts{{"fit no node", unfit}} : SkipCounts{};
    RC_ASSERT(played.result.skipped == expected);
}

PROPERTY(the_same_input_gives_the_same_schedule) {
    const Played played;
    const Replay again = replay(played.trace, played.scenario);
    for (std::size_t job = 0; job < again.jobs.size(); ++job) {
        RC_ASSERT(again.jobs[job].wait.count() == played.result.jobs[job].wait.count());
    }
}

PROPERTY(a_group_limit_is_never_passed_and_loses_no_job) {
    Played played;
    const SkipCounts unlimited = played.result.skipped;
    Scenario& scenario = played.scenario;
    scenario.scheduler.enforcement = Enforcement::limits;
    scenario.site.cluster.tree.emplace_back();
    scenario.site.cluster.names = {{.account = "root"}};
    // A job with no time limit at all would never fit within GrpTRESRunMins.
    for (Partition& partition : scenario.site.cluster.partitions) {
        partition.default_time = std::chrono::days{1};
    }
    const std::uint32_t most_jobs = any(1, 4);
    scenario.site.cluster.limits[0] = {.grp_jobs = most_jobs,
                                       .grp_tres_run_mins = {{"node", 2'000'000}}};
    played.result = replay(played.trace, scenario);
    RC_ASSERT(played.result.skipped == unlimited);
    for (const auto& [starter, unused] : played.ends) {
        std::uint32_t running = 0;
        for (const auto& [job, nodes] : played.ends) {
            running += played.runs_at(job, played.start(starter)) ? 1U : 0U;
        }
        RC_ASSERT(running <= most_jobs);
    }
}

PROPERTY(a_job_waits_for_what_it_depends_on_and_for_its_throttle) {
    Played played;
    Trace& trace = played.trace;
    const std::uint32_t throttle = any(1, 3);
    // The even rows are an array, and each odd one depends on some row before it.
    std::map<Index, Index> targets;
    for (Index row = 0; row < trace.jobs.size(); ++row) {
        TraceJob& job = trace.jobs[row];
        job.requirements = static_cast<Index>(trace.requirements.size());
        job.id = row % 2 == 0 ? "1000_" + std::to_string(row) : std::to_string(row);
        Requirements& needs = trace.requirements.emplace_back();
        if (row % 2 == 0) {
            needs.array_throttle = throttle;
        } else {
            needs.dependency = "afterany:" + trace.jobs[targets[row] = any(0, row - 1)].id;
        }
    }
    const Replay plain = std::exchange(played.result, replay(trace, played.scenario));
    const std::vector<Outcome>& jobs = played.result.jobs;
    std::size_t missing = 0;
    for (Index row = 0; row < jobs.size(); ++row) {
        const bool is_free = row % 2 == 0 || jobs[targets[row]].ran();
        RC_ASSERT(jobs[row].ran() == (plain.jobs[row].ran() && is_free));
        missing += jobs[row].ran() ? 0U : 1U;
        if (!jobs[row].ran()) continue;
        const Time start = jobs[row].start();
        if (row % 2 == 1) RC_ASSERT(to_epoch(start) >= to_epoch(jobs[targets[row]].end()));
        std::uint32_t running = 0;
        for (Index task = 0; task < jobs.size(); task += 2) {
            const Outcome& other = jobs[task];
            running += other.ran() && other.start() <= start && start < other.end() ? 1U : 0U;
        }
        RC_ASSERT(running <= throttle);
    }
    for (const auto& [cause, count] : played.result.skipped) missing -= count;
    RC_ASSERT(missing == 0U);
}

}  // namespace fairway::simulator::properties
