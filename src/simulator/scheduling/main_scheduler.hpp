// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/scheduling/state.hpp"

namespace fairway::simulator {

/// Starts jobs in strict order. The first job of a partition that must wait for room closes that
/// partition's nodes to all later jobs; a job that a limit stops is passed over.
class MainScheduler {
public:
    enum class Depth : std::uint8_t { default_queue_depth, whole_queue };

    /// Both must outlive it.
    MainScheduler(const Scenario& scenario, SchedulerState& state);

    /// False if it stopped at the depth while later jobs might have started.
    bool pass(Depth depth);

private:
    void close_blocked_nodes();

    const Scenario& scenario_;
    SchedulerState& state_;
    /// By node: 0 if closed, else `never`.
    std::vector<Tick> closing_;
    /// By partition.
    std::vector<bool> blocked_;
    std::vector<std::uint32_t> tested_;
    /// Blocked partitions whose nodes are still open in `closing_`.
    std::vector<Index> to_close_;
    bool any_closed_ = false;
};

}  // namespace fairway::simulator
