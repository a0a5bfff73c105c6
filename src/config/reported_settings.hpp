// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

namespace fairway {

/// Whether a report reads this key of slurm.conf. A snapshot keeps such a setting whatever its
/// value looks like, and an anonymised one keeps no other.
[[nodiscard]] bool is_reported_setting(std::string_view key);

}  // namespace fairway
