// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Format 1 as today's data. It has neither the tree nor the prices of running jobs, so those are
// charged from their marks at the prices that they have at the start.

#include "state/bytes.hpp"
#include "state/store.hpp"

namespace fairway::state::format_1 {

[[nodiscard]] Checkpoint read_checkpoint(Reader& reader);
[[nodiscard]] CycleRecord read_cycle(Reader& reader);
[[nodiscard]] Stretch read_stretch(Reader& reader, const Checkpoint& checkpoint);

/// Fills in what its records leave unsaid: where each stretch began, how usage decayed, and which
/// qos_usage there was.
void complete(Found& found, const Decay& present);

}  // namespace fairway::state::format_1
