// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>

#include "simulator/results/finished_job.hpp"
#include "simulator/results/summary.hpp"

namespace fairway::simulator {

/// Divides `span` into 120 steps or fewer. `line_of` gives each association's position among the
/// `lines` of shares, or `no_index`. Leaves `Timeline::owed` empty.
[[nodiscard]] Timeline make_timeline(std::span<const FinishedJob> runs, Seconds span,
                                     std::uint32_t cpus, std::span<const Index> line_of,
                                     std::size_t lines);

}  // namespace fairway::simulator
