// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/submission.hpp"
#include "rules/nodes/fitter.hpp"

namespace fairway::submit {

/// What a job is given on idle nodes.
struct Allocation {
    /// Indexed like `Cluster::tres`, without billing.
    std::vector<std::uint64_t> tres;
    /// The first of its nodes; empty if the source does not show them.
    std::string node;
};

/// One for each different outcome, the likeliest first; never empty. `fit` is that of `record`,
/// which has a shape. Without nodes that fit, it is what the job would get on large enough ones.
[[nodiscard]] std::vector<Allocation> allocations_of(const Snapshot& snapshot,
                                                     const Submission& job, const JobRecord& record,
                                                     const NodeTable& table, const Fit& fit);

}  // namespace fairway::submit
