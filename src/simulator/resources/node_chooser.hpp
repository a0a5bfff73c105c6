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
    std::uint32_t free_gpus = 0;
    /// The job named it with `-w`.
    bool required = false;
};

/// What a job needs of its nodes together.
struct Totals {
    std::uint32_t min_nodes = 1;
    /// It takes this many if there are so many.
    std::uint32_t wanted_nodes = 1;
    std::uint32_t max_nodes = 1;
    std::uint64_t cpus = 0;
    std::uint64_t gpus = 0;
};

/// The first of the lightest nodes that have all of `totals`; empty if none has.
[[nodiscard]] std::span<const Candidate> first_fit(std::span<const Candidate> nodes,
                                                   const Totals& totals);

/// Picks nodes as select/cons_tres does without a topology. It goes by weight, then by stretches
/// of neighbours: the smallest that is enough, or else the largest. A last node is the fullest.
class NodeChooser {
public:
    /// `candidates` are in order of position, and at least `count`. The result lasts until the
    /// next call.
    [[nodiscard]] std::span<const Index> choose(std::span<const Candidate> candidates,
                                                std::uint32_t count);

    /// Likewise for a job whose parts need not be equal: the required ones, and enough others.
    /// Empty if they cannot hold it. It may drop some of `candidates`.
    [[nodiscard]] std::span<const Candidate> cover(std::vector<Candidate>& candidates,
                                                   const Totals& totals);

private:
    struct Neighbours {
        std::span<const Candidate> nodes;
        std::uint64_t free_cpus;
        std::uint64_t free_gpus;
    };

    void find_stretches(std::span<const Candidate> candidates);
    /// Takes the best of them out.
    [[nodiscard]] std::span<const Candidate> next_stretch(const Totals& left);
    [[nodiscard]] bool try_to_cover(std::span<const Candidate> candidates, Totals left);

    std::vector<Neighbours> stretches_;
    std::vector<Candidate> covering_;
    std::vector<Index> chosen_;
};

}  // namespace fairway::simulator
