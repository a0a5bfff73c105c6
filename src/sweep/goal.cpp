// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/goal.hpp"

#include <fmt/format.h>

#include <array>

#include "base/wording.hpp"

namespace fairway::sweep {

std::span<const Measure> measures() {
    using Row = const simulator::Figures&;
    using Value = std::optional<double>;
    using enum Measure::Unit;
    static constexpr std::array<Measure, 8> all{{
        {"mean-wait", "mean wait", seconds, [](Row row) -> Value { return row.waits.mean; }},
        {"median-wait", "median wait", seconds, [](Row row) -> Value { return row.waits.median; }},
        {"p95-wait", "95% wait", seconds, [](Row row) -> Value { return row.waits.p95; }},
        {"longest-wait", "longest wait", seconds,
         [](Row row) -> Value { return row.waits.longest; }},
        {"slowdown", "slowdown", ratio, [](Row row) -> Value { return row.bounded_slowdown; }},
        {"utilisation", "utilisation", part, [](Row row) -> Value { return row.utilisation; }},
        {"fairness", "fairness", part, [](Row row) { return row.fairness; }},
        {"lost-work", "lost work", cpu_seconds,
         [](Row row) -> Value { return row.lost_cpu_seconds; }},
    }};
    return all;
}

std::string figure_text(std::optional<double> value, Measure::Unit unit) {
    if (!value) return "-";
    switch (unit) {
        case Measure::Unit::ratio: return fmt::format("{:.1f}", *value);
        case Measure::Unit::part: return fmt::format("{:.1f}%", *value * 100);
        case Measure::Unit::cpu_seconds: return in_figures(*value / 3600) + " CPU-h";
        case Measure::Unit::seconds: break;
    }
    if (*value < 59.5) return fmt::format("{:.0f} s", *value);
    if (*value < 3570) return fmt::format("{:.0f} min", *value / 60);
    if (*value < 172800) return fmt::format("{:.1f} h", *value / 3600);
    return fmt::format("{:.1f} d", *value / 86400);
}

}  // namespace fairway::sweep
