// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace fairway {

/// The names in a Slurm host list such as "gpu[01-04,9],rack[1-2]n[1-3]", in order. Throws
/// `std::invalid_argument` with the cause if it is malformed or has more than `limit` names.
[[nodiscard]] std::vector<std::string> expand_hostlist(std::string_view list, std::size_t limit);

}  // namespace fairway
