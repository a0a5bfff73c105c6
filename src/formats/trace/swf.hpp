// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

#include "formats/trace/line_reader.hpp"
#include "model/trace.hpp"

namespace fairway::trace {

/// Reads Standard Workload Format, from the line `first` that `lines` has just given. Users,
/// groups and partitions are named by their numbers, and a job's group is also its account.
[[nodiscard]] Trace read_swf(std::string_view first, LineReader& lines);

}  // namespace fairway::trace
