// SPDX-License-Identifier: GPL-2.0-or-later

// The engine alone, from 1,000 to 1,000,000 associations and jobs.

#include <benchmark/benchmark.h>

#include <random>

#include "core/fair_share.hpp"
#include "engine/policy.hpp"

namespace fairway {
namespace {

constexpr Time now = std::chrono::sys_days{std::chrono::year{2030} / 1 / 1};

/// Three levels with 25 users an account, nine in ten of whom have usage.
Cluster cluster_of(std::size_t associations) {
    std::mt19937 random{1};  // The same tree in every run.
    Cluster cluster{.capacity = {.nodes = 1000, .cpus = 64000, .usable_cpus = 64000},
                    .tree = {Association{}},
                    .names = {{.account = "root"}},
                    .partitions = {{.name = "batch"}}};
    cluster.settings.weights = {.age = 1000, .fair_share = 1'000'000, .size = 1000};
    Index faculty = 0;
    Index account = 0;
    for (Index at = 1; at < associations; ++at) {
        const bool is_faculty = at % 1000 == 1;
        const bool is_user = !is_faculty && at % 25 != 2;
        const Index parent = is_user ? account : is_faculty ? 0 : faculty;
        if (!is_user) (is_faculty ? faculty : account) = at;
        cluster.tree.push_back({.parent = parent,
                                .shares = static_cast<std::uint32_t>(1 + random() % 100),
                                .is_user = is_user});
        cluster.names.push_back({.id = at,
                                 .account = "a" + std::to_string(is_user ? account : at),
                                 .user = is_user ? "u" + std::to_string(at) : ""});
        if (is_user && at % 10 != 0) add_usage(cluster.tree, at, static_cast<Usage>(random()));
    }
    return cluster;
}

std::vector<Job> jobs_of(const Cluster& cluster, std::size_t count) {
    std::mt19937 random{2};  // The same jobs in every run.
    std::vector<Job> jobs;
    while (jobs.size() < count) {
        const auto association = static_cast<Index>(random() % cluster.tree.size());
        if (!cluster.tree[association].is_user) continue;
        const auto cpus = static_cast<std::uint32_t>(1 + random() % 64);
        const Time submit = now - Seconds{count - jobs.size()};
        jobs.push_back({.id = static_cast<std::uint32_t>(jobs.size() + 1),
                        .association = association,
                        .partition = 0,
                        .user_id = association,
                        .cpus = cpus,
                        .submit = submit,
                        .eligible = submit,
                        .accrue = submit,
                        .time_limit = std::chrono::hours{1 + random() % 24},
                        .billing = static_cast<double>(cpus)});
    }
    return jobs;
}

void tree(benchmark::State& state, Algorithm algorithm) {
    Cluster cluster = cluster_of(static_cast<std::size_t>(state.range(0)));
    cluster.settings.flags.algorithm = algorithm;
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(fair_share(cluster.tree, cluster.settings));
    }
}

/// Ranks and scores a queue of ten jobs an association.
void queue(benchmark::State& state, const Parameters& parameters) {
    const auto count = static_cast<std::size_t>(state.range(0));
    Cluster cluster = cluster_of(count / 10);
    cluster.settings.parameters = parameters;
    const std::vector<Job> jobs = jobs_of(cluster, count);
    const Standings standings = fair_share(cluster.tree, cluster.settings);
    const JobContexts context_of{cluster, standings};
    const auto policy = make_policy(cluster);
    while (state.KeepRunning()) {
        const auto ranking = policy->rank({cluster, standings, jobs, now});
        for (const Job& job : jobs) {
            benchmark::DoNotOptimize(ranking->score(job, context_of(job), now));
        }
    }
}

void sizes(benchmark::internal::Benchmark* run) {
    run->RangeMultiplier(10)->Range(1000, 1'000'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(tree, fair_tree, Algorithm::fair_tree)->Apply(sizes);
BENCHMARK_CAPTURE(tree, classic, Algorithm::classic)->Apply(sizes);
BENCHMARK_CAPTURE(tree, depth_oblivious, Algorithm::depth_oblivious)->Apply(sizes);
BENCHMARK_CAPTURE(queue, multifactor, Parameters{})->Apply(sizes);
BENCHMARK_CAPTURE(queue, interleave, Parameters{.interleave = true})->Apply(sizes);
BENCHMARK_CAPTURE(queue, htcondor, Parameters{.policy = "htcondor"})->Apply(sizes);
BENCHMARK_CAPTURE(queue, maui, Parameters{.policy = "maui"})->Apply(sizes);

}  // namespace
}  // namespace fairway

BENCHMARK_MAIN();
