// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace fairway {

/// How a run ended, in the order of Slurm's own states from JOB_COMPLETE on.
enum class EndState : std::uint8_t {
    completed,
    cancelled,
    failed,
    timeout,
    node_fail,
    preempted,
    boot_fail,
    deadline,
    out_of_memory,
};

/// As sacct prints them, such as "NODE_FAIL"; indexed by `EndState`.
[[nodiscard]] std::span<const std::string_view> end_state_names();
[[nodiscard]] std::string_view end_state_name(EndState state);
/// By that name or by squeue's short one, such as "NF", in any letter case.
[[nodiscard]] std::optional<EndState> end_state_named(std::string_view name);

class EndStates {
public:
    constexpr void add(EndState state) { bits_ |= bit(state); }
    [[nodiscard]] constexpr bool contains(EndState state) const {
        return (bits_ & bit(state)) != 0;
    }
    [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
    bool operator==(const EndStates&) const = default;

private:
    static constexpr std::uint32_t bit(EndState state) {
        return 1U << static_cast<unsigned>(state);
    }

    std::uint32_t bits_ = 0;
};

}  // namespace fairway
