// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "simulator/results/summary.hpp"

namespace fairway::sweep {

/// A figure by which runs can be ranked.
struct Measure {
    enum class Unit : std::uint8_t { seconds, ratio, part, cpu_seconds };

    /// As `--rank-by` spells it.
    std::string_view key;
    std::string_view words;
    /// More of a `part` is better, and less of the others.
    Unit unit;
    std::optional<double> (*of)(const simulator::Figures&);
};

/// The mean wait is first.
[[nodiscard]] std::span<const Measure> measures();

/// Such as "4.6 h", "12.8", "68.4%" or "120 CPU-h"; "-" for none.
[[nodiscard]] std::string figure_text(std::optional<double> value, Measure::Unit unit);

/// What a sweep is ranked by.
struct Goal {
    enum class Subject : std::uint8_t { all, account, user };

    const Measure* measure = measures().data();
    Subject subject = Subject::all;
    /// Of the account or user.
    std::string name;
    /// As the user gave it; empty for the default.
    std::string text;
};

}  // namespace fairway::sweep
