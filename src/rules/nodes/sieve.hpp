// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "rules/nodes/fitter.hpp"

namespace fairway {

/// Narrows a partition's nodes test by test, as slurmctld does, until too few are left.
[[nodiscard]] Fit sift_nodes(const Snapshot& snapshot, const NodeTable& table,
                             const NodeFitter::Request& request);

}  // namespace fairway
