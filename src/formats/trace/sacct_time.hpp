// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "base/units.hpp"

namespace fairway::trace {

/// A time as a cell gives it.
struct WrittenTime {
    /// Since 1970 on the local clock, or in UTC.
    std::int64_t seconds = 0;
    bool is_local = false;
};

/// Seconds since the epoch, or a date with its year and a time of day, with or without seconds
/// and a zone. Empty for 01/02/2024, whose day and month could be either.
[[nodiscard]] std::optional<WrittenTime> parse_written_time(std::string_view text);

/// Whether `text` is what sacct prints for a time that has not come.
[[nodiscard]] bool is_unset(std::string_view text);

class LocalClock {
public:
    /// Empty if it is before 1970 or after `latest_epoch`.
    [[nodiscard]] std::optional<Time> time_of(std::string_view text);

private:
    /// Seconds since the epoch, by hours since 1970 on the local clock, since `mktime` is slow.
    std::map<std::int64_t, std::int64_t> hour_starts_;
};

}  // namespace fairway::trace
