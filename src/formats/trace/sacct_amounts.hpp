// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/size.hpp"
#include "model/trace.hpp"

namespace fairway::trace {

/// `parse_size`, small enough that sums and products of it cannot overflow.
[[nodiscard]] std::optional<std::uint64_t> bounded_size(std::string_view text, SizeUnit base);

/// A count such as "12" or "1.50K".
[[nodiscard]] std::optional<std::uint32_t> parse_count(std::string_view text);

/// A list such as "billing=8,cpu=8,gres/gpu=1,mem=32G,node=1". `cpus` is 0 if it has none.
[[nodiscard]] std::optional<Resources> parse_allocation(std::string_view text);

/// Those among its TRES, as in "matlab:2,ansys:1".
[[nodiscard]] std::string licences_of(const Resources& held);

}  // namespace fairway::trace
