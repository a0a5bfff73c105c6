// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Sites small enough to schedule on paper, and the schedulers with no priorities or event loop
// round them. Times are in minutes.

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "simulator/backfill/backfill.hpp"
#include "simulator/scheduling/main_scheduler.hpp"

namespace fairway::simulator::small_site {

inline constexpr Tick minute = 60;

/// Minute 0 is noon on a Friday, in UTC.
inline Time at_minute(int minutes) {
    return from_epoch(1'736'510'400) + std::chrono::minutes{minutes};
}

/// It runs to its limit. Jobs are in order of priority.
struct Ask {
    int minutes = 60;
    JobShape shape{.cpus = 4, .tasks = 1, .cpus_per_task = 4};
    Requirements needs;
    std::vector<Index> partitions{0};
    Index qos = 0;
    /// 1 is ana, and 2 is ben.
    Index user = 1;
    int submit = 0;
    int least_minutes = 0;
    std::uint32_t tasks = 1;
    Index het = no_index;
};

/// `-n count`, and `-N nodes` unless that is 0.
inline JobShape tasks(std::uint32_t count, std::uint32_t nodes = 0) {
    return {.min_nodes = std::max(nodes, 1U), .max_nodes = nodes, .cpus = count, .tasks = count};
}

/// Nodes n0, n1 and so on of 4 CPUs, all in the partitions low and high.
inline Snapshot site_of(Index nodes) {
    Snapshot site{.taken = at_minute(0), .has_preempt_modes = true};
    site.cluster.tree.resize(3);
    site.cluster.names = {{.account = "root"},
                          {.account = "root", .user = "ana"},
                          {.account = "root", .user = "ben"}};
    site.cluster.partitions = {{.name = "low"}, {.name = "high", .tier = 2}};
    site.cluster.qos = {{.name = "normal"}, {.name = "owner", .preempts = {"normal"}}};
    site.queue_rules.shared_nodes = {{1}, {0}};
    site.nodes.emplace();
    for (Index node = 0; node < nodes; ++node) {
        site.nodes->push_back(
            {.name = "n" + std::to_string(node), .tres = {4, 8000, 0, 1, 0}, .partitions = {0, 1}});
    }
    site.reservations.emplace();
    site.licences = {{.name = "cfd", .total = 2}};
    return site;
}

class Play {
public:
    using Observer = std::function<void(const SchedulerState&)>;

    /// `observe` sees the end of each minute.
    Play(Scenario scenario, std::vector<Ask> asks, const Observer& observe = {})
        : scenario_(std::move(scenario)), asks_(std::move(asks)), runs_(asks_.size()) {
        for (const Ask& ask : asks_) due_.push_back(ask.submit * minute);
        MainScheduler main{scenario_, state_};
        Backfill backfill{scenario_, state_};
        for (Tick& now = state_.now; now < 5 * 24 * 60 * minute;) {
            state_.apply_changes();
            do {
                while (state_.next_end() == now) note_end(state_.end_next());
                for (Index row = 0; row < asks_.size(); ++row) submit_if_due(row);
                main.pass(MainScheduler::Depth::whole_queue);
                state_.queue.sweep();
                if (state_.next_end() > now && scenario_.scheduler.backfill) backfill.pass();
                state_.queue.sweep();
            } while (state_.next_end() == now);
            if (observe) observe(state_);
            const Tick arrival = *std::ranges::min_element(due_);
            if (arrival == never && state_.waiting() == 0 && state_.running.empty()) break;
            now = std::min({arrival, state_.next_end(), state_.next_change()});
        }
    }

    /// Each job's runs, as in "0-60 0-10,70-130 -".
    [[nodiscard]] std::string runs() const {
        std::string all;
        for (const std::string& each : runs_) all += (each.empty() ? "-" : each.substr(1)) + " ";
        return all.substr(0, all.size() - 1);
    }
    [[nodiscard]] const RequestBook& requests() const { return requests_; }
    [[nodiscard]] const SchedulerState& state() const { return state_; }

private:
    void submit_if_due(Index row) {
        if (due_[row] > state_.now) return;
        due_[row] = never;
        const Ask& ask = asks_[row];
        std::vector<Applicant> places;
        for (const Index partition : ask.partitions) {
            const Index request = requests_.of({}, ask.needs, partition, &ask.shape);
            if (!requests_[request].obstacle.empty()) continue;
            LiveJob live{.job = {.association = ask.user,
                                 .partition = partition,
                                 .qos = ask.qos,
                                 .user_id = ask.user,
                                 .tasks = ask.tasks},
                         .row = row,
                         .request = request,
                         .run_time = ask.minutes * minute,
                         .length = ask.minutes * minute,
                         .least_length = ask.least_minutes * minute,
                         .het = ask.het,
                         .het_size = 2};
            places.push_back({std::move(live), 1000 - row});
        }
        if (!places.empty()) state_.enqueue(places);
    }

    void note_end(const LiveJob& live) {
        runs_[live.row] +=
            "," + std::to_string(live.start / minute) + "-" + std::to_string(state_.now / minute);
        if (live.ending == Ending::requeued) due_[live.row] = state_.now + 2 * minute;
    }

    Scenario scenario_;
    std::vector<Ask> asks_;
    std::vector<std::string> runs_;
    std::vector<Tick> due_;
    RequestBook requests_{scenario_};
    SchedulerState state_{scenario_, requests_, at_minute(0)};
};

}  // namespace fairway::simulator::small_site
