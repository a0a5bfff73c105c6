// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "model/snapshot.hpp"

namespace fairway::cli {

/// Asks the controller of `cluster`, or of slurm.conf if that is empty. Later calls must name
/// the same one.
[[nodiscard]] Snapshot read_live_cluster(const std::string& cluster, bool with_jobs);

}  // namespace fairway::cli
