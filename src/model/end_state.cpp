// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/end_state.hpp"

#include <array>

#include "base/text.hpp"

namespace fairway {

std::span<const std::string_view> end_state_names() {
    static constexpr std::array<std::string_view, 9> names{
        "COMPLETED", "CANCELLED", "FAILED",   "TIMEOUT",      "NODE_FAIL",
        "PREEMPTED", "BOOT_FAIL", "DEADLINE", "OUT_OF_MEMORY"};
    return names;
}

std::string_view end_state_name(EndState state) {
    return end_state_names()[static_cast<std::size_t>(state)];
}

std::optional<EndState> end_state_named(std::string_view name) {
    static constexpr std::array<std::string_view, 9> short_names{"CD", "CA", "F",  "TO", "NF",
                                                                 "PR", "BF", "DL", "OOM"};
    for (std::size_t at = 0; at < short_names.size(); ++at) {
        if (equal_ignoring_case(name, end_state_names()[at]) ||
            equal_ignoring_case(name, short_names[at])) {
            return static_cast<EndState>(at);
        }
    }
    return std::nullopt;
}

}  // namespace fairway
