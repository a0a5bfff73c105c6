// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/backfill/backfill_plan.hpp"

#include <algorithm>

#include "support/property.hpp"

namespace fairway::simulator::plain_plan {
namespace {

Tick any_tick(Tick least, Tick most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

/// The same rules by brute force: a flag for each node and second.
struct Calendar {
    SchedulerSettings settings;
    std::vector<std::vector<bool>> taken;

    bool reserve(Tick now, const std::vector<Tick>& ready, std::uint32_t count, Tick length) {
        const Tick step = ticks(settings.bf_resolution);
        for (Tick start = now; start <= now + ticks(settings.bf_window); ++start) {
            std::vector<std::size_t> clear;
            for (std::size_t node = 0; node < ready.size() && clear.size() < count; ++node) {
                const auto first = taken[node].begin() + start;
                if (ready[node] <= start && std::count(first, first + length + 1, true) == 0) {
                    clear.push_back(node);
                }
            }
            if (clear.size() < count) continue;
            const Tick from = start / step * step;
            const Tick until = std::max((start + length) / step * step, from + step);
            for (const std::size_t node : clear) {
                std::fill(taken[node].begin() + from, taken[node].begin() + until, true);
            }
            return true;
        }
        return false;
    }
};

}  // namespace

PROPERTY(reservations_are_those_of_a_plain_calendar) {
    const auto nodes = static_cast<std::size_t>(any_tick(1, 5));
    Calendar calendar{{.bf_resolution = Seconds{any_tick(1, 7)}, .bf_window = Seconds{120}},
                      std::vector(nodes, std::vector<bool>(200))};
    BackfillPlan plan{nodes, calendar.settings, no_time};
    const Tick now = any_tick(0, 20);
    plan.begin(now);
    for (int job = 0; job < 25; ++job) {
        std::vector<Tick> ready(nodes);
        for (Tick& time : ready) time = any_tick(0, 9) == 0 ? never : any_tick(0, 90);
        const auto count = static_cast<std::uint32_t>(any_tick(1, static_cast<Tick>(nodes)));
        const Tick length = any_tick(1, 25);
        const bool expected = calendar.reserve(now, ready, count, length);
        const Tick start = plan.earliest(ready, count, length, now);
        RC_ASSERT((start != never) == expected);
        if (expected) plan.reserve(plan.open_at(start).first(count), start, length);
        for (std::size_t node = 0; node < nodes; ++node) {
            const auto& days = calendar.taken[node];
            const auto first = std::find(days.begin(), days.end(), true);
            RC_ASSERT(plan.closing()[node] == (first == days.end() ? never : first - days.begin()));
        }
    }
}

}  // namespace fairway::simulator::plain_plan
