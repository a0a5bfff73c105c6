// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/trace.hpp"

// The values in sacct's columns. Each function's result is empty for text that is not one.

namespace fairway::trace {

/// Reads seconds since the epoch, and local times such as 2024-03-01T08:00:00.
class TimeParser {
public:
    [[nodiscard]] std::optional<Time> operator()(std::string_view text);

private:
    /// By hours since the epoch on the local clock, since `mktime` is slow.
    std::map<std::int64_t, std::int64_t> hours_;
};

/// A count such as "12" or "1.50K".
[[nodiscard]] std::optional<std::uint32_t> parse_count(std::string_view text);

/// A size such as "4000M" or "1.50G", in MB, which is also the unit of a bare number.
[[nodiscard]] std::optional<std::uint64_t> parse_megabytes(std::string_view text);

/// A list such as "billing=8,cpu=8,gres/gpu=1,mem=32G,node=1". `cpus` is 0 if it has none.
[[nodiscard]] std::optional<Resources> parse_allocation(std::string_view text);

}  // namespace fairway::trace
