// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace fairway::cli::share {

/// The most names that one range such as `lab[1-40]` may stand for.
inline constexpr std::size_t most_names_in_range = 65'536;

/// Adds the names of `-A` or `-o`, in lower case and with ranges spelt out. A name that comes again
/// moves to the end. A list with no name at all adds the empty one.
void add_names(std::vector<std::string>& names, std::string_view list, bool trim);

/// The names of `-u`, as typed.
[[nodiscard]] std::vector<std::string> user_names(std::string_view list);

}  // namespace fairway::cli::share
