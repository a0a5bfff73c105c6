// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "sweep/results.hpp"

namespace fairway::cli::simulate {

/// One page that holds its data and scripts, and loads nothing.
[[nodiscard]] std::string html_report(const sweep::Results& results);

}  // namespace fairway::cli::simulate
