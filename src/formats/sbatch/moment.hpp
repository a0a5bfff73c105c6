// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/units.hpp"

namespace fairway::sbatch {

/// What a time without a day or a year means: the next such after `now`, or as for sacct, that of
/// today or of the last twelve months.
enum class Tense : std::uint8_t { future, past };

/// A time as `--begin` and `--deadline` take it, on this host's clock: "now+2hours", "16:00",
/// "tomorrow", "noon", "01/20" or "2027-01-20T12:34:00". Empty if it is none of these.
[[nodiscard]] std::optional<Time> parse_moment(std::string_view text, Time now,
                                               Tense tense = Tense::future);

}  // namespace fairway::sbatch
