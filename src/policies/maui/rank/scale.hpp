// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace fairway::maui {

/// Added to every standing when negatives are enabled, because Slurm's priorities are unsigned.
inline constexpr std::uint32_t negative_offset = 2'000'000'000;

/// Fits standings into Slurm's priorities, in their order.
///
/// A standing in the plain range is its own priority, plus `negative_offset` if negatives are
/// enabled. A billion priorities on either side of that range go to the standings beyond it, by
/// their rank in the queue: any fixed curve would make large, close standings tie. Priorities
/// over four billion are left to administrators.
class Scale {
public:
    explicit Scale(bool negatives) : negatives_(negatives) {}

    [[nodiscard]] bool is_plain(double standing) const;

    /// Gives each of these standings, none of them plain, a priority of its own.
    void make_room(std::vector<double> standings);

    /// Never lower for a higher standing, whether or not room was made for it.
    [[nodiscard]] std::uint32_t priority(double standing) const;

    /// The reverse; empty outside the plain range.
    [[nodiscard]] std::optional<double> standing(std::uint32_t priority) const;

private:
    [[nodiscard]] double offset() const { return negatives_ ? negative_offset : 0; }

    bool negatives_;
    /// Ascending, each once.
    std::vector<double> below_;
    std::vector<double> above_;
};

}  // namespace fairway::maui
