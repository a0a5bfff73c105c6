// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "simulator/scheduling/queue_walk.hpp"
#include "simulator/state/state.hpp"

namespace fairway::simulator {

/// Starts jobs in strict order. The first job of a partition that must wait for room closes that
/// partition's nodes to all later jobs. A job that a limit, a licence or a reservation stops is
/// passed over.
class MainScheduler {
public:
    enum class Depth : std::uint8_t { default_queue_depth, whole_queue };

    /// Both must outlive it.
    MainScheduler(const Scenario& scenario, SchedulerState& state);

    /// False if it stopped at the depth while later jobs might have started.
    bool pass(Depth depth);

private:
    enum class Next : std::uint8_t { task, place, stop };

    [[nodiscard]] Next visit(const QueuePlace& place);
    [[nodiscard]] Next try_to_start(const QueuePlace& place);
    /// Keeps later jobs from what a job that found no room waits for.
    void hold_back_for(const QueuePlace& place);
    /// Whether it would have room if no job ran.
    [[nodiscard]] bool waits_only_for_jobs(const QueuePlace& place);
    void block(Index partition);
    void close_blocked_nodes();
    [[nodiscard]] bool all_are_blocked() const;

    const Scenario& scenario_;
    const SchedulerSettings& settings_;
    SchedulerState& state_;
    QueueWalk walk_;
    /// By node: 0 if closed, else `never`.
    std::vector<Tick> closing_;
    /// By partition.
    std::vector<bool> blocked_;
    std::vector<std::uint32_t> tested_in_;
    /// Blocked partitions whose nodes are still open in `closing_`.
    std::vector<Index> to_close_;
    bool any_closed_ = false;
    std::vector<Index> blocked_reservations_;
    /// By request, the shortest time limit that reservations or outages ruled out in this pass.
    std::map<Index, Tick> ruled_out_;
    Depth depth_ = Depth::whole_queue;
    std::uint32_t tested_ = 0;
    std::uint32_t started_ = 0;
    bool is_cut_short_ = false;
};

}  // namespace fairway::simulator
