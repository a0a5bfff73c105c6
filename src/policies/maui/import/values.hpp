// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

// Values as Maui reads them: a number ends at the first character that cannot be part of it.

namespace fairway::maui {

template <typename Number>
struct Leading {
    Number value;
    /// What follows the number.
    std::string_view rest;
};

/// By C's rules, so 010 is 8 and 0x10 is 16. At most 18 digits.
[[nodiscard]] std::optional<Leading<std::int64_t>> leading_integer(std::string_view text);

/// A finite decimal number.
[[nodiscard]] std::optional<Leading<double>> leading_decimal(std::string_view text);

/// What Maui makes of INFINITY.
inline constexpr Seconds longest_time{2'140'000'000};

/// Seconds, HH:MM, HH:MM:SS, DD:HH:MM:SS or INFINITY; from 0 to `longest_time`.
[[nodiscard]] std::optional<Seconds> time_span(std::string_view text);

[[nodiscard]] bool is_true(std::string_view text);

/// The value of a QLIST or QDEF.
struct QosList {
    std::vector<std::string> names;
    /// "&", "^" or nothing.
    std::string mark;
};
[[nodiscard]] QosList qos_list(std::string_view text);

/// DAYS-HH:MM:SS, which Slurm and fairway.conf read alike; without the days if there are none.
[[nodiscard]] std::string slurm_time(Seconds span);

}  // namespace fairway::maui
