// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "sweep/results.hpp"

namespace fairway::sweep {

/// A few sentences: which run is best for the goal, at what price in fairness and the longest
/// wait, and what makes the comparison unsafe. The first is the answer.
[[nodiscard]] std::vector<std::string> conclusion_of(const Results& results);

/// Such as "run 3" or "runs 2, 3 and 7"; of a long list, the first few.
[[nodiscard]] std::string runs_in_words(const std::vector<std::size_t>& numbers);

}  // namespace fairway::sweep
