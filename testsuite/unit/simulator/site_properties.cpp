// SPDX-License-Identifier: GPL-2.0-or-later
#include "small_site.hpp"
#include "support/property.hpp"

namespace fairway::simulator::small_site {
namespace {

std::uint32_t up_to(std::uint32_t most) {
    return *rc::gen::resize(100, rc::gen::inRange(0U, most + 1));
}

int minutes_up_to(std::uint32_t most) {
    return static_cast<int>(up_to(most));
}

/// Three nodes, of which n0 has a reservation and n1 an outage.
Scenario any_site() {
    Snapshot site = site_of(3);
    (*site.nodes)[2].gres = {{"gpu", "a", 1}, {"gpu", "b", 2}};
    const int start = minutes_up_to(100);
    site.reservations = {{.name = "class",
                          .start = at_minute(start),
                          .end = at_minute(start + 1 + minutes_up_to(100)),
                          .nodes = "n0"}};
    site.queue_rules.preemption = static_cast<Preemption>(up_to(2));
    site.cluster.qos[0].grace_time = Seconds{120 * up_to(1)};
    Scenario scenario = scenario_of(site, {.bf_resolution = Seconds{1 + up_to(600)},
                                           .bf_licenses = up_to(1) == 1,
                                           .preempt_mode = static_cast<PreemptMode>(1 + up_to(2))});
    scenario.outages = {{"n1", at_minute(minutes_up_to(50)), at_minute(70), up_to(1) == 1}};
    return scenario;
}

Ask any_ask() {
    Ask ask{.minutes = 1 + minutes_up_to(60),
            .shape = tasks(1 + up_to(7)),
            .needs = {.required_nodes = up_to(7) == 0 ? "n1" : "",
                      .licences = up_to(2) == 0 ? "cfd" : "",
                      .exclusive = up_to(5) == 0},
            .partitions = up_to(3) == 0 ? std::vector<Index>{0, 1} : std::vector{up_to(1)},
            .qos = up_to(1),
            .submit = minutes_up_to(100),
            .least_minutes = up_to(5) == 0 ? 1 : 0,
            .tasks = up_to(5) == 0 ? 3U : 1U};
    ask.shape.memory = {500 * (1 + up_to(3)), MemoryPer::cpu};
    if (up_to(4) == 0) ask = {.shape = {.gres = {{"gpu", up_to(1) == 0 ? "b" : "", 1 + up_to(1)}}}};
    return ask;
}

}  // namespace

PROPERTY(a_real_site_runs_every_job_within_its_nodes_licences_and_reservations) {
    const Scenario scenario = any_site();
    std::vector<Ask> asks(1 + up_to(14));
    std::ranges::generate(asks, any_ask);
    const Reservation& held = scenario.site.reservations->front();
    const Play play{scenario, asks, [&](const SchedulerState& state) {
                        for (Index node = 0; node < 3; ++node) {
                            RC_ASSERT(scenario.nodes[node].size.holds(state.pool.free_on(node)));
                        }
                        int licences = 0;
                        for (const Index slot : state.running) {
                            const LiveJob& live = state.jobs[slot];
                            licences += asks[live.row].needs.licences.empty() ? 0 : 1;
                            const bool intrudes =
                                std::ranges::count(live.nodes, 0) > 0 &&
                                state.time_at(live.start) < held.end &&
                                state.time_at(live.start + live.length) > held.start;
                            RC_ASSERT(!intrudes);
                        }
                        RC_ASSERT(licences <= 2);
                    }};
    RC_ASSERT(play.state().waiting() + play.state().suspended.size() == 0U);
    RC_ASSERT(play.state().pool.free_cpus() == 12U);
}

}  // namespace fairway::simulator::small_site
