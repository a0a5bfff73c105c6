// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simulator/scenario.hpp"

namespace fairway::simulator {

/// A node that could take its part of a job.
struct Candidate {
    Index node;
    std::uint32_t weight;
    std::uint32_t free_cpus;
};

/// Picks nodes as select/cons_tres does without a topology. It goes by weight, then by stretches
/// of neighbours: the smallest that is enough, or else the largest. A last node is the fullest.
class NodeChooser {
public:
    /// `candidates` are in order of position, and at least `count`. The result lasts until the
    /// next call.
    [[nodiscard]] std::span<const Index> choose(std::span<const Candidate> candidates,
                                                std::uint32_t count);

private:
    struct Neighbours {
        std::span<const Candidate> nodes;
        std::uint64_t free_cpus;
    };

    std::vector<Neighbours> stretches_;
    std::vector<Index> chosen_;
};

}  // namespace fairway::simulator
