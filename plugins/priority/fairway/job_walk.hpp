// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <chrono>
#include <span>
#include <thread>

#include "clock.hpp"
#include "locks.hpp"
#include "prefetch.hpp"

namespace fairway::plugin {

[[nodiscard]] inline bool shutting_down() {
    return slurmctld_config.shutdown_time != 0;
}

/// Some of the job list. Its pointers are good only during the call that gets it.
using JobSlice = std::span<job_record_t* const>;

/// Calls `visit(JobSlice)` for the whole job list under `levels`, and lets go of the locks between
/// slices. Jobs that come or go meanwhile are seen at most once.
///
/// A walk spends most of its time waiting for memory, so a second cursor runs one slice ahead
/// without the locks, and hands each job's address to `prefetch`. That job may be gone already.
template <typename Prefetch, typename Visit>
void walk_jobs(slurmctld_lock_t levels, Prefetch prefetch, Visit visit) {
    // Unlocking alone is not enough: glibc would let this thread take the lock straight back.
    constexpr std::chrono::microseconds pause{50};
    // Where every turn means a long wait, a turn does more, or the walk would take minutes.
    constexpr int wait_per_hold = 32;
    // A slice's records fit in a core's own cache.
    std::array<job_record_t*, 512> slice{};
    slurm::Cursor<job_record_t> scout{job_list};
    slurm::Cursor<job_record_t> cursor{job_list};
    for (;; std::this_thread::sleep_for(pause)) {
        scout.next(slice, prefetch);
        const auto asked = uptime();
        const ControllerLock lock{levels};
        const auto granted = uptime();
        for (;; scout.next(slice, prefetch)) {
            const std::size_t count = cursor.next(slice, [](job_record_t*) {});
            visit(JobSlice{slice.data(), count});
            if (count < slice.size()) return;
            if ((uptime() - granted) * wait_per_hold >= granted - asked) break;
        }
    }
}

/// Calls `visit(job_record_t&)` for each job, and `prefetch` for each a little earlier.
template <typename Prefetch, typename Visit>
void for_each_warmed(JobSlice jobs, Prefetch prefetch, Visit visit) {
    constexpr std::size_t lead = 2 * prefetch_lead;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
        if (at + lead < jobs.size()) prefetch(*jobs[at + lead]);
        visit(*jobs[at]);
    }
}

}  // namespace fairway::plugin
