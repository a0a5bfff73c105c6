// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/forecast/subject.hpp"

namespace fairway::forecast {

/// The pool to forecast: `typed` if it is given, else that of the job, of the association's
/// partition or of the default partition. `no_index` at a site without pools. It puts a bill of
/// that pool first. Throws `std::runtime_error` for an unknown pool, or one in which the job does
/// not wait.
[[nodiscard]] Index choose_pool(const Snapshot& snapshot, const std::optional<std::string>& typed,
                                Index association, std::vector<Bill>& bills);

/// That the forecast is about `pool`, and where the association stands in the others.
[[nodiscard]] std::string other_pools_note(const Snapshot& snapshot, Index pool, Index association);

}  // namespace fairway::forecast
