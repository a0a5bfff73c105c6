// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "cli/simulate/results.hpp"

namespace fairway::cli::simulate {

/// One page that holds its data and scripts, and loads nothing.
[[nodiscard]] std::string html_report(const Results& results);

}  // namespace fairway::cli::simulate
