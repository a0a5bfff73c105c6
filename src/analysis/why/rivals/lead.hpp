// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "analysis/why/inquiry.hpp"

namespace fairway::why {

/// What became of the usage that running jobs add.
enum class Charges : std::uint8_t {
    /// There is none, or it cannot move these jobs apart.
    none,
    counted,
    /// With the later tasks of a leading array too.
    counted_with_tasks,
    /// It could matter, but usage or jobs are hidden, or the policy keeps its own accounts.
    left_out,
};

/// When a pending job goes ahead of others, if all keep waiting.
struct LeadTurn {
    /// Empty if it never does.
    std::optional<Seconds> after;
    Charges charges = Charges::none;
    /// Usage is reset before then.
    bool resets = false;
};

/// Counts age, and what the running jobs are charged up to their time limits. Empty if the
/// priorities cannot be followed here, or something that comes before priority decides.
[[nodiscard]] std::optional<LeadTurn> lead_turn(const Inquiry& inquiry, const QueueEntry& follower,
                                                std::span<const QueueEntry* const> leaders);

/// `outcome` is a clause such as "job 7 goes ahead". `turn.after` is set.
[[nodiscard]] std::string turn_sentence(const LeadTurn& turn, std::string_view outcome);

}  // namespace fairway::why
