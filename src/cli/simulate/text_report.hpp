// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>

#include "sweep/results.hpp"

namespace fairway::cli::simulate {

/// Tables for a terminal, with `top` accounts and users in each; 0 means all.
[[nodiscard]] std::string text_report(const sweep::Results& results, std::size_t top);

}  // namespace fairway::cli::simulate
