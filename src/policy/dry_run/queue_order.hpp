// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/job.hpp"
#include "policy/dry_run/index_map.hpp"

namespace fairway::dry_run {

/// The outcome of a dry run: how many jobs stand ahead of each. An array counts as one job.
struct QueueOrder {
    /// By job id.
    IndexMap positions;
    /// By association, the position of its last job.
    IndexMap last_positions;
    /// The jobs that were ranked.
    Index count = 0;

    [[nodiscard]] bool ranked(const Job& job) const { return positions.find(job.id) != no_index; }

    /// From 0 to `count`. An eligible job that was not ranked joins the last job of its
    /// association. Any other stands at the back, so that no burst of jobs jumps the queue.
    [[nodiscard]] Index position(const Job& job) const {
        Index found = positions.find(job.id);
        if (found == no_index && job.state == JobState::eligible && job.association != no_index) {
            found = last_positions.find(job.association);
        }
        return found == no_index ? count : found;
    }
};

/// For `Explanation::notes`: why a job that was not ranked stands where it does.
[[nodiscard]] inline const char* why_unranked(const Job& job) {
    switch (job.state) {
        case JobState::running: return "It is running, so it has no place in the queue.";
        case JobState::blocked: return "It stands at the back until it is free to start.";
        case JobState::eligible: break;
    }
    return "It came after the last ranking, and stands behind its user's other jobs until the "
           "next.";
}

}  // namespace fairway::dry_run
