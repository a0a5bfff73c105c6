// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace fairway {

/// Whether a node with `features` meets a `--constraint` such as "(intel|amd)&ib". Slurm works from
/// left to right, and gives `&` no precedence. Unset for counts, as in "[a*2&b*1]", which are
/// about the job's nodes together, and for a malformed one.
[[nodiscard]] std::optional<bool> meets_constraint(std::string_view constraint,
                                                   std::span<const std::string> features);

}  // namespace fairway
