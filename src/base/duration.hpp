// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace fairway {

/// The two largest units of `span`, such as "3 days 4 hours" or "1 minute".
[[nodiscard]] std::string in_words(Seconds span);

/// A time as Slurm spells it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. UNLIMITED, INFINITE and -1
/// give `unlimited_time`. Empty if it is none of these, or longer than that.
[[nodiscard]] std::optional<Seconds> parse_slurm_time(std::string_view text);

}  // namespace fairway
