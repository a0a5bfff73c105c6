// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "model/share_tree.hpp"
#include "simulator/results/finished_job.hpp"
#include "simulator/results/summary.hpp"

namespace fairway::simulator {

/// Who was owed what while users competed: one had a job waiting, and another had a job waiting or
/// running. At such a moment the usage is divided down the tree by shares. Nobody is owed more than
/// their running and waiting jobs ask for, and what they leave goes to their siblings.
struct Competition {
    /// Indexed like the tree, and 0 for an account. Both parts add up to 1, or to 0 if users never
    /// competed.
    std::vector<Claim> claims;
    /// By line and step of the timeline: owed less received, as a part of the step's usage.
    std::vector<std::vector<double>> shortfalls;
    /// The part of all usage that fell while users competed.
    double usage = 0;
    /// The part of that which went to those who were owed it; 1 if there is none. Users with
    /// `Fairshare=parent` count as one, since the tree does not rank them.
    double fairness = 1;

    /// Takes in that of other runs, on the same timeline. Each counts by its `usage`.
    void add(const Competition& other);
};

/// Looks at a fixed number of moments, spread evenly over the time in which any job waits, so that
/// its cost does not grow with the jobs times the users. `line_of` is as for `make_timeline`.
[[nodiscard]] Competition competition_of(std::span<const FinishedJob> runs, const ShareTree& tree,
                                         const Timeline& timeline, std::span<const Index> line_of);

}  // namespace fairway::simulator
