// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

namespace fairway::cli {

/// Opens the module at `path`, and with it Slurm's library. Throws `std::runtime_error` with the
/// cure unless that library is of the very version that Fairway was built for.
[[nodiscard]] void* open_with_slurm_library(const std::string& path);

}  // namespace fairway::cli
