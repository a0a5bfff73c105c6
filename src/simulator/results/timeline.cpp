// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/timeline.hpp"

#include <algorithm>

#include "core/levels.hpp"

namespace fairway::simulator {

Timeline make_timeline(std::span<const FinishedJob> runs, Seconds span, std::uint32_t cpus,
                       std::span<const Index> line_of, std::size_t lines) {
    constexpr Tick most_steps = 120;
    const Tick length = std::max(ticks(span), 1);
    const Tick step = rounded_up(length, most_steps) / most_steps;
    const std::vector<double> zeros(static_cast<std::size_t>(rounded_up(length, step) / step));
    const auto add = [&](std::vector<double>& line, Tick from, Tick until, double rate) {
        while (from < until) {
            const Tick next = std::min(until, rounded_up(from + 1, step));
            line[static_cast<std::size_t>(from / step)] += rate * (next - from);
            from = next;
        }
    };

    Timeline timeline{Seconds{step}, zeros, zeros, std::vector(lines, zeros), {}, zeros};
    std::vector<double>& usage = timeline.usage;
    for (const FinishedJob& run : runs) {
        add(timeline.waiting, run.arrival, run.start, 1);
        add(timeline.utilisation, run.start, run.end, fraction(run.cpus, cpus));
        add(usage, run.start, run.end, run.billing);
        const Index line = line_of[run.association];
        if (line != no_index) add(timeline.shares[line], run.start, run.end, run.billing);
    }
    for (std::size_t at = 0; at < zeros.size(); ++at) {
        const Tick seconds = std::min(step, length - static_cast<Tick>(at) * step);
        timeline.waiting[at] /= seconds;
        timeline.utilisation[at] /= seconds;
        for (auto& line : timeline.shares) line[at] = fraction(line[at], usage[at]);
    }
    return timeline;
}

}  // namespace fairway::simulator
