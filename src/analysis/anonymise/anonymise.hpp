// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/snapshot.hpp"

namespace fairway {

/// Replaces every name that people chose by a numbered one, in fairway.conf too, and drops job
/// names and the settings that can hold hosts or paths. Figures, job ids and TRES names stay.
/// `snapshot` is as `drop_credentials` leaves it.
void anonymise(Snapshot& snapshot);

}  // namespace fairway
