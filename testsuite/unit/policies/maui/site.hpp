// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "config/policy_file.hpp"
#include "engine/policy.hpp"
#include "policies/maui/rank/ranking.hpp"
#include "support/check.hpp"

namespace fairway::maui::test {

using fairway::test::expect_contains;
using fairway::test::expect_text;
using fairway::test::failure_of;
using std::chrono::hours;
using std::chrono::minutes;

/// The start of a window, for every interval that divides a day.
inline constexpr Time midnight = from_epoch(std::int64_t{20'000} * 86'400);

struct Request {
    std::string user = "ann";
    std::string group = "staff";
    std::string account = "lab";
    std::string qos = "normal";
    std::string partition = "batch";
    /// 10.1 minutes, as in the figures taken from Maui.
    Seconds wait{606};
    std::uint32_t cpus = 1;
    Seconds limit = hours{1};
};

/// A cluster under policy=maui that gains whatever names its jobs use.
struct Site {
    Cluster cluster{.capacity = {.nodes = 8, .cpus = 64, .memory_mb = 256'000, .disk_mb = 800'000}};
    std::unique_ptr<Policy> policy;
    std::vector<Job> queue;
    Time now = midnight + hours{1};

    explicit Site(std::string_view conf) { configure(conf); }

    /// As a reconfigure does.
    void configure(std::string_view conf) {
        const std::string saved = policy ? policy->save() : "";
        policy = policy_named("maui").make({.tables = parse_policy_file(conf, "fairway.conf")});
        policy->restore(saved);
    }

    Job job(const Request& request) {
        const auto id = static_cast<Index>(cluster.names.size());
        cluster.names.push_back({.account = request.account, .user = request.user});
        cluster.partitions.push_back({.name = request.partition});
        cluster.qos.push_back({.name = request.qos});
        cluster.groups[id] = request.group;
        const auto user = std::find_if(cluster.names.begin(), cluster.names.end(),
                                       [&](const auto& name) { return name.user == request.user; });
        const Time submit = now - request.wait;
        return {.id = id + 1,
                .association = id,
                .partition = id,
                .qos = id,
                .user_id = static_cast<std::uint32_t>(user - cluster.names.begin()),
                .group_id = id,
                .cpus = request.cpus,
                .submit = submit,
                .eligible = submit,
                .accrue = submit,
                .time_limit = request.limit};
    }

    void run(const Request& request, Time from, Seconds span) {
        policy->charge(cluster, job(request), from, from + span);
    }

    [[nodiscard]] std::shared_ptr<const Ranking> rank() const {
        return policy->rank({cluster, Standings{}, queue, now});
    }

    [[nodiscard]] std::uint32_t priority(const Job& one) const {
        return rank()->score(one, {}, now).priority;
    }
    [[nodiscard]] PriorityReading read(const Job& one,
                                       std::optional<ReportedPriority> reported = {}) const {
        return read_priority(*rank(), cluster, one, now, reported);
    }
    std::uint32_t priority_of(const Request& request) { return priority(job(request)); }
    std::int64_t figure_of(const Request& request) { return read(job(request)).own_figure; }
};

/// Three windows of 1000, 2000 and 4000 processor-seconds, and one too old to count.
inline void run_three_windows(Site& site) {
    const auto run = [&site](const char* user, int age, int seconds) {
        site.run({.user = user}, midnight - age * hours{12}, Seconds{seconds});
    };
    run("alice", 0, 600), run("alice", 1, 200), run("alice", 2, 2000);
    run("bob", 0, 100), run("bob", 1, 200), run("bob", 2, 2000);
    run("carol", 0, 300), run("carol", 1, 1600);
    run("dave", 3, 5000);
}

inline const std::string three_windows =
    "FSPolicy=DedicatedPS FSDepth=3 FSDecay=0.5 FSWeight=10 FSUserWeight=5\n"
    "EnableNegJobPriority=yes\n"
    "User=DEFAULT FSTarget=10\n"
    "User=alice FSTarget=25\n"
    "User=bob FSTarget=30+\n"
    "User=carol FSTarget=50-\n";

}  // namespace fairway::maui::test
