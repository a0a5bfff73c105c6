// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <vector>

#include "engine/dry_run/index_map.hpp"
#include "model/job.hpp"

namespace fairway::dry_run {

/// The outcome of a dry run: a position for each pending job. An array counts as one job.
///
/// Blocked jobs take nothing from anybody, so the eligible jobs' order does not depend on them.
/// Each stands between those where it would if no job were blocked. At the back, jobs that a limit
/// holds would start in order of submission whenever it lets one pass.
struct Positions {
    /// By job id.
    IndexMap positions;
    /// By association, the position of its last eligible job.
    IndexMap last_positions;
    /// The jobs that were ranked, and those of them that were eligible.
    Index count = 0;
    Index eligible = 0;
    /// By position up to `count`, the eligible jobs before it; empty if none was blocked.
    std::vector<Index> eligible_before;

    [[nodiscard]] bool ranked(const Job& job) const { return positions.find(job.id) != no_index; }

    /// From 0 to `count`. An eligible job that was not ranked joins the last job of its
    /// association. Any other stands at `count`, so that no burst of jobs jumps the queue.
    [[nodiscard]] Index position(const Job& job) const {
        Index found = positions.find(job.id);
        if (found == no_index && job.state == JobState::eligible && job.association != no_index) {
            found = last_positions.find(job.association);
        }
        return std::min(found, count);
    }

    [[nodiscard]] Index eligible_ahead(Index position) const {
        return eligible_before.empty() ? position : eligible_before[position];
    }

    [[nodiscard]] bool holds_eligible(Index position) const {
        return position < count && eligible_ahead(position + 1) > eligible_ahead(position);
    }

    /// Of the eligible job that has `ahead` others before it.
    [[nodiscard]] Index position_of_eligible(Index ahead) const {
        if (eligible_before.empty()) return ahead;
        const auto after = std::upper_bound(eligible_before.begin(), eligible_before.end(), ahead);
        return static_cast<Index>(after - eligible_before.begin() - 1);
    }

    /// For `Explanation::notes`: why a job stands where it does, if it was not ranked as eligible.
    /// Null if it was.
    [[nodiscard]] const char* why_aside(const Job& job) const {
        if (job.state == JobState::running)
            return "It is running, so it has no place in the queue.";
        if (!ranked(job)) {
            return "It came after the last ranking, and stands behind its user's other jobs until "
                   "the next.";
        }
        if (holds_eligible(position(job))) return nullptr;
        return "It is not free to start, so it delays no other job. It stands where it would if "
               "all jobs were free.";
    }
};

}  // namespace fairway::dry_run
