// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simulator/requests/shape.hpp"
#include "simulator/resources/node_chooser.hpp"

namespace fairway::simulator {

/// A job as sbatch's options describe it, whose tasks go wherever there is room for them.
class Elastic {
public:
    /// `scenario` must outlive it.
    Elastic(const Scenario& scenario, const JobShape& shape, Index partition);

    [[nodiscard]] const Demand& demand() const { return demand_; }
    [[nodiscard]] const Totals& totals() const { return totals_; }

    /// The most that it could use of `room` on a node; no CPUs if that is less than its least.
    [[nodiscard]] Candidate offer(Index node, const Amount& room) const;

    /// Fills the `chosen` offers in turn, and leaves each of the rest its least.
    void spread(std::span<const Candidate> chosen, std::vector<Share>& shares) const;

    /// Its shape on the nodes of `filter`, with no nodes if they cannot hold it. It refers to this
    /// unless the job is sure to take the same of each node.
    [[nodiscard]] Shape shape_on(const NodeFilter& filter) const;

private:
    /// What it is given where it uses `cpus` and `gpus`.
    [[nodiscard]] Amount given(Index node, std::uint32_t cpus, std::uint32_t gpus) const;
    /// The fewest GPUs that go with `cpus`.
    [[nodiscard]] std::uint32_t gpus_for(std::uint32_t cpus) const;
    [[nodiscard]] std::uint32_t fewest_nodes(const NodeFilter& filter) const;

    const Scenario* scenario_;
    Index partition_;
    Demand demand_;
    Totals totals_;
    bool whole_nodes_;
    /// On each node.
    std::uint32_t least_cpus_ = 1;
    std::uint32_t most_cpus_ = any_number;
    std::uint32_t least_gpus_ = 0;
    std::uint32_t gpus_per_task_ = 0;
};

}  // namespace fairway::simulator
