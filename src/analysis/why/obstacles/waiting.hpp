// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/queue/related_jobs.hpp"
#include "analysis/why/obstacles/obstacle.hpp"

namespace fairway::why {

/// Adds what stops a job wherever it goes: a hold, a begin time, a requeue or its array's throttle.
void add_waiting_obstacles(const JobRecord& job, Time now, const RelatedJobs& related,
                           std::vector<Obstacle>& found);

/// "it was preempted and requeued", as far as the cause is known; empty unless it was requeued.
[[nodiscard]] std::string requeue_clause(const JobRecord& job);

/// "Slurm gives the reason Licenses", with the text that Slurm has beside it.
[[nodiscard]] std::string reason_clause(const JobRecord& job);

/// For a job that nothing was found to stop, and that no job is ahead of.
[[nodiscard]] Obstacle last_resort(const Snapshot& snapshot, const JobRecord& job);

/// Slurm held it because no nodes fitted, and releases it when anybody updates it.
[[nodiscard]] bool is_held_until_changed(const JobRecord& job);

}  // namespace fairway::why
