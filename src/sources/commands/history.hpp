// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "model/snapshot.hpp"
#include "model/trace.hpp"

namespace fairway::commands {

/// The last half year of the cluster that `live` shows, with the jobs that still wait or run. A
/// very busy cluster gives fewer weeks. Throws if PrivateData would hide other people's jobs, or if
/// sacct fails.
[[nodiscard]] Trace read_history(const Snapshot& live);

}  // namespace fairway::commands
