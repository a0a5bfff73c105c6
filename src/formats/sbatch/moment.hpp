// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string_view>

#include "base/units.hpp"

namespace fairway::sbatch {

/// A time as `--begin` and `--deadline` take it, on this host's clock: "now+2hours", "16:00",
/// "tomorrow", "noon", "01/20" or "2027-01-20T12:34:00". One without a day or a year is the next
/// such after `now`. Empty if it is none of these.
[[nodiscard]] std::optional<Time> parse_moment(std::string_view text, Time now);

}  // namespace fairway::sbatch
