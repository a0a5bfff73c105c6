// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// A cycle's changes to Slurm's usage. All need the locks `write_usage`.

#include <vector>

#include "core/decay.hpp"
#include "ledger/dues.hpp"
#include "records/associations.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// The time that one cycle accounts for.
struct CycleSpan {
    /// Usage has been decayed up to here.
    Time from;
    Time until;
    /// Usage before this is dropped; `no_time` if the cycle resets nothing.
    Time reset_at;
    HalfLife half_life;

    [[nodiscard]] bool resets() const { return reset_at != no_time; }
    /// What is left of older usage.
    [[nodiscard]] double kept() const {
        return resets() ? 0 : remaining_after(until - from, half_life);
    }
};

/// A stretch that has ended since the last cycle.
struct Ended {
    state::Stretch stretch;
    /// It was charged when it ended, so the next cycle only has to correct its decay.
    bool charged = false;
};

/// Charges a stretch as of its end, without waiting for a cycle.
void charge_now(const state::Stretch& stretch, HalfLife half_life);

/// Adds what a stretch that has ended during `span` still owes.
void add_ended(Dues& dues, const Ended& ended, const CycleSpan& span);

/// Decays all usage and then charges `dues`, in one pass over the associations.
[[nodiscard]] Associations settle(Dues& dues, const CycleSpan& span,
                                  std::vector<const void*>& trail);

}  // namespace fairway::plugin
