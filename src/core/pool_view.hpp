// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"

// What a snapshot shows of each pool. The controller reports no pool's figures, so they are worked
// out from the whole tree. Failing that, a FairShare comes from a pending job's term.

namespace fairway {

/// Whether the source gave the usage of a pool. That of the default pool takes all the others'.
[[nodiscard]] bool shows_pool_usage(const Snapshot& snapshot, Index pool);

/// Whether the snapshot has the usage and shares of all its pools, as far as it has the tree. True
/// if there are none.
[[nodiscard]] bool shows_pools(const Snapshot& snapshot);

/// Whether it has pools whose FairShare only the terms of pending jobs can tell.
[[nodiscard]] inline bool pools_need_terms(const Snapshot& snapshot) {
    return !snapshot.cluster.pools.empty() && !(snapshot.whole_tree && shows_pools(snapshot));
}

/// Indexed like the pools. The figures are as those of `present_standings`: NaN where unknown.
[[nodiscard]] std::vector<RatedPool> present_pools(const Snapshot& snapshot);

/// The snapshot of a site without pools that has only this pool's usage, shares and running jobs.
/// It has no pending jobs. Positions in all tables but the jobs stay, and so does what counts
/// against limits. Its `unseen` tells what the source lacks of the pool.
[[nodiscard]] Snapshot view_of_pool(const Snapshot& snapshot, Index pool);

/// " in pool gpu" for such a view, to follow a figure; else empty.
[[nodiscard]] std::string in_viewed_pool(const Snapshot& view);

}  // namespace fairway
