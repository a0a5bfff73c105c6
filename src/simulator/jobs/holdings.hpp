// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <utility>
#include <vector>

#include "model/snapshot.hpp"
#include "model/trace.hpp"

namespace fairway::simulator {

/// Who has what of each node. Here `Holding::node` is a position in `Snapshot::nodes`.
struct NodeLoad {
    /// For each job that runs, by position in `Snapshot::jobs`.
    std::vector<std::pair<Index, std::vector<Holding>>> jobs;
    /// What jobs have that PrivateData hides.
    std::vector<Holding> unseen;
};

/// A snapshot, which must have nodes, gives totals for each job and for each node. A job is spread
/// evenly, and then fitted to what its nodes have in use.
[[nodiscard]] NodeLoad load_of(const Snapshot& snapshot);

}  // namespace fairway::simulator
