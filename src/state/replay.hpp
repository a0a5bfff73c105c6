// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "state/saved.hpp"

namespace fairway::state {

/// Any number of cycles under the same terms of decay, which come to the same as one long cycle.
struct Period {
    Time from = no_time;
    Time until = no_time;
    Decay decay;
    /// Slurm's usage keeps nothing from before this; `no_time` as a rule. A policy's own usage is
    /// not reset, so the charges are whole.
    Time reset_at = no_time;
    std::vector<Stretch> charges;
};

/// All that was charged and decayed after a checkpoint. It needs nothing of slurmctld's.
struct Replay {
    /// One after another, from the checkpoint on. There is at least one.
    std::vector<Period> periods;
    /// As they stand at the end.
    SavedRuns runs;
    Time last_reset = no_time;
};

/// The settings at the start. They apply where the journal says nothing, after its last cycle.
struct Present {
    Decay decay;
    /// When the current PriorityUsageResetPeriod began; `no_time` if there is none.
    Time reset_boundary = no_time;
};

[[nodiscard]] Replay replay(const Checkpoint& checkpoint, const Journal& journal,
                            const Present& present);

}  // namespace fairway::state
