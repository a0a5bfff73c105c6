// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "config/policy_file.hpp"
#include "core/fair_share.hpp"
#include "engine/policy.hpp"
#include "support/property.hpp"

namespace fairway::dry_run::test {

using fairway::test::expect_contains;
using fairway::test::expect_text;
using fairway::test::failure_of;
using std::chrono::hours;

inline int between(int low, int high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

/// A cluster of 24 CPUs and its jobs, under a policy that ranks by a dry run.
struct Queue {
    Cluster cluster{.capacity = {.nodes = 1, .cpus = 24, .usable_cpus = 24},
                    .tree = {Association{}},
                    .names = {{.account = "root"}}};
    std::vector<Job> jobs;
    Time now = from_epoch(1'700'000'000);
    Standings standings;
    std::shared_ptr<const Ranking> ranking;

    static Queue interleaved(Algorithm algorithm = Algorithm::fair_tree) {
        Queue queue;
        queue.cluster.settings.parameters.interleave = true;
        queue.cluster.settings.flags.algorithm = algorithm;
        queue.cluster.settings.weights.fair_share = 1'000'000'000;
        return queue;
    }

    static Queue negotiated(std::string_view conf) {
        Queue queue;
        queue.cluster.settings.parameters.policy = "htcondor";
        queue.cluster.tables = parse_policy_file(conf, "fairway.conf");
        return queue;
    }

    Index account(const std::string& name, Index parent = 0, std::uint32_t shares = 1) {
        cluster.tree.push_back({.parent = parent, .shares = shares});
        cluster.names.push_back({.account = name});
        return static_cast<Index>(cluster.tree.size() - 1);
    }

    Index user(const std::string& name, Index parent = 0, std::uint32_t shares = 1) {
        const Index at = account(std::string{cluster.names[parent].account}, parent, shares);
        cluster.tree[at].is_user = true;
        cluster.names[at].user = name;
        return at;
    }

    /// A user named like the new account that holds it.
    Index member(const std::string& name, std::uint32_t shares = 1) {
        return user(name, account(name, 0, shares));
    }

    /// Adds `count` jobs like `job`, of an hour unless it says otherwise. Returns the last.
    Job& submit(Index association, int count, Job job = {}) {
        job.association = association;
        job.billing = job.cpus;
        if (job.time_limit == Seconds{0}) job.time_limit = hours{1};
        if (job.state == JobState::running && job.start == no_time) job.start = now;
        for (; count > 0; --count) {
            job.id = ++last_id_;
            jobs.push_back(job);
        }
        return jobs.back();
    }

    void rank() {
        standings = fair_share(cluster.tree, cluster.settings);
        ranking = make_policy(cluster)->rank({cluster, standings, jobs, now});
    }

    [[nodiscard]] Score score(const Job& job) const {
        return ranking->score(job, JobContexts{cluster, standings}(job), now);
    }

    [[nodiscard]] std::uint32_t priority(const Job& job) const { return score(job).priority; }

    [[nodiscard]] Explanation explain(const Job& job) const {
        return ranking->explain(cluster, job, JobContexts{cluster, standings}(job), now);
    }

    /// Ranks, and gives the jobs in `state` as Slurm would sort them.
    std::vector<Job> order(JobState state = JobState::eligible) {
        rank();
        std::map<std::pair<std::int64_t, std::uint32_t>, Job> sorted;
        for (const Job& job : jobs) {
            if (job.state == state) sorted[{-std::int64_t{priority(job)}, job.id}] = job;
        }
        std::vector<Job> result;
        result.reserve(sorted.size());
        for (const auto& entry : sorted) result.push_back(entry.second);
        return result;
    }

    /// The first letter of the user of each job in `order`.
    std::string initials(JobState state = JobState::eligible) {
        std::string letters;
        for (const Job& job : order(state)) letters += cluster.names[job.association].user.front();
        return letters;
    }

    /// Starts whatever fits, in order. Gives the CPUs that each user then holds, such as "16/8".
    std::string fill() {
        std::vector<std::uint32_t> held(cluster.tree.size());
        std::uint32_t idle = cluster.capacity.usable_cpus;
        const auto hold = [&](const Job& job) {
            held[job.association] += job.cpus;
            idle -= job.cpus;
        };
        for (const Job& job : jobs) {
            if (job.state == JobState::running) hold(job);
        }
        for (const Job& job : order()) {
            if (job.cpus > idle) continue;
            hold(job);
            Job& started = *std::find_if(jobs.begin(), jobs.end(),
                                         [&](const Job& one) { return one.id == job.id; });
            started.state = JobState::running;
            started.start = now;
        }
        std::string text;
        for (Index at = 0; at < held.size(); ++at) {
            if (!cluster.tree[at].is_user) continue;
            text += (text.empty() ? "" : "/") + std::to_string(held[at]);
        }
        return text;
    }

private:
    std::uint32_t last_id_ = 0;
};

}  // namespace fairway::dry_run::test
