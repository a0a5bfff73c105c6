// SPDX-License-Identifier: GPL-2.0-or-later
#include <array>
#include <limits>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "simulator/queue/priorities.hpp"
#include "support/property.hpp"

namespace fairway::simulator::deep_queue {
namespace {

/// A queue that jobs join and leave at random. Two with one seed meet the same fate for as long as
/// they give the same order.
class RandomQueue {
public:
    /// Pairs of slot and priority.
    using Reading = std::vector<std::pair<Index, std::uint32_t>>;

    RandomQueue(std::uint32_t seed, std::size_t deep)
        : chance_(seed),
          scenario_(any_scenario()),
          state_(scenario_, requests_, from_epoch(1'700'000'000)),
          priorities_(scenario_.site.cluster, state_, deep) {
        requests_.of({}, {}, 0);
        priorities_.cycle();
    }

    Reading step() {
        state_.now += static_cast<Tick>(below(900));
        while (!running_.empty() && below(3) > 0) end_oldest();
        if (below(2) == 0) priorities_.cycle();
        for (std::uint32_t jobs = below(3) == 0 ? below(16) : 0; jobs > 0; --jobs) submit();
        Reading reading = pass();
        if (below(4) > 0) state_.queue.sweep();
        return reading;
    }

private:
    static constexpr Index users = 3;

    std::uint32_t below(std::uint32_t bound) {
        return static_cast<std::uint32_t>(chance_() % bound);
    }
    /// A small weight makes ties.
    std::uint32_t any_weight() { return std::array{0U, 3U, 1000U, 4'000'000'000U}[below(4)]; }

    Scenario any_scenario() {
        Scenario scenario;
        scenario.nodes = {{.size = {.cpus = 4}}};
        scenario.partitions.assign(2, {.nodes = {0}});
        scenario.scheduler.enforcement = Enforcement::limits;
        Cluster& cluster = scenario.site.cluster;
        cluster.capacity = {.nodes = 7, .cpus = 28};
        cluster.partitions = {{.name = "all"}, {.name = "some", .tier = below(2)}};
        cluster.settings.weights = {
            .age = any_weight(), .fair_share = any_weight(), .size = any_weight()};
        cluster.settings.max_age = std::chrono::hours{below(4)};
        cluster.settings.half_life = std::chrono::hours{1};
        cluster.settings.flags.increase_only = below(4) == 0;
        cluster.settings.flags.small_relative_to_time = below(4) == 0;
        cluster.qos = {{.name = "normal"}};
        cluster.tree.emplace_back();
        cluster.names = {{.account = "root"}};
        for (Index user = 1; user <= users; ++user) {
            cluster.tree.push_back({.parent = 0, .shares = 1, .is_user = true});
            cluster.names.push_back({.account = "root", .user = std::to_string(user)});
            if (below(3) == 0) cluster.limits[user].max_jobs_accrue = 1 + below(4);
            if (below(2) == 0) cluster.limits[user].grp_tres = {{"cpu", 4 + below(4)}};
            if (below(3) == 0) cluster.limits[user].grp_tres_run_mins = {{"cpu", 800}};
        }
        return scenario;
    }

    void submit() {
        const Index user = 1 + below(users);
        const Index size = below(4);
        const Time now = state_.time_at(state_.now);
        LiveJob live{.row = below(5) == 0 ? below(rows_ + 1) : rows_,
                     .fixed_priority = below(20) == 0,
                     .expedited = below(12) == 0};
        ++rows_;
        live.job = {.association = user,
                    .partition = below(2),
                    .qos = 0,
                    .user_id = user,
                    .cpus = size + 1,
                    .nice = below(8) == 0 ? 2 : 0,
                    .eligible = now,
                    .accrue = below(4) == 0 ? now + Seconds{600} - Seconds{below(9000)} : no_time,
                    .time_limit = std::chrono::hours{1 + below(3)},
                    .billing = 1,
                    .tres = sizes_[size]};
        std::vector<Applicant> places;
        for (std::uint32_t left = below(5) == 0 ? 2 : 1; left > 0; --left) {
            live.job.partition = 1 - live.job.partition;
            live.limited =
                state_.limits.request_of(live.job, scenario_.site.cluster.names[user].user, "root");
            if (places.empty()) state_.offer_accrual(live);
            places.push_back({live, below(8) == 0 ? below(2000) : priorities_.place(live.job)});
        }
        state_.enqueue(places);
    }

    /// As a scheduler does, it passes over some kinds of places, starts a few and stops early.
    Reading pass() {
        const bool heeds_limits = below(2) == 0;
        const Index closed = below(8);
        const Index spent = below(10);
        const std::size_t depth = below(2) == 0 ? below(30) : state_.queue.size();
        const std::uint32_t start_each = 2 + below(20);
        Reading reading;
        for (const QueuePlace& place : state_.queue) {
            LiveJob& live = state_.jobs[place.slot];
            if (reading.size() == depth) break;
            if (live.job.partition == closed) {
                state_.queue.pass_over(Kin::partition);
            } else if (live.job.user_id == spent) {
                state_.queue.pass_over(Kin::owner);
            } else if (heeds_limits && !state_.limits.allows(live.limited, LimitStage::running,
                                                             state_.time_at(state_.now))) {
                state_.queue.pass_over(Kin::limited);
            } else {
                reading.emplace_back(place.slot, place.priority);
                if (below(start_each) == 0) start(place.slot);
            }
        }
        return reading;
    }

    [[nodiscard]] Time limit_of(const LiveJob& live) const {
        return state_.time_at(live.charged) + live.job.time_limit;
    }

    void start(Index slot) {
        LiveJob& live = state_.jobs[slot];
        live.charged = state_.now;
        state_.limits.enter(live.limited, LimitStage::running, limit_of(live));
        for (Index at = slot; std::exchange(state_.jobs[at].waits, false);
             at = state_.jobs[at].sibling) {
            if (state_.jobs[at].accrues)
                state_.limits.leave(state_.jobs[at].limited, LimitStage::accruing);
            state_.queue.remove(at);
        }
        running_.insert(slot);
    }

    void end_oldest() {
        const LiveJob& live = state_.jobs[running_.extract(running_.begin()).value()];
        state_.limits.leave(live.limited, LimitStage::running, limit_of(live));
        priorities_.note_end(live);
    }

    std::mt19937 chance_;
    std::array<std::array<std::uint64_t, 4>, 4> sizes_{
        {{1, 0, 0, 1}, {2, 0, 0, 1}, {3, 0, 0, 1}, {4, 0, 0, 1}}};
    Scenario scenario_;
    RequestBook requests_{scenario_};
    SchedulerState state_;
    Priorities priorities_;
    std::set<Index> running_;
    Index rows_ = 0;
};

}  // namespace

PROPERTY(a_queue_in_lanes_reads_as_one_that_is_sorted_at_every_cycle) {
    const auto seed = *rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>());
    RandomQueue lazy{seed, 4 + seed % 30};
    RandomQueue sorted{seed, std::numeric_limits<std::size_t>::max()};
    for (int step = 0; step < 60; ++step) RC_ASSERT(lazy.step() == sorted.step());
}

}  // namespace fairway::simulator::deep_queue
