// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <span>
#include <thread>

#include "ledger/clock.hpp"
#include "records/locks.hpp"

namespace fairway::plugin {

[[nodiscard]] inline bool shutting_down() {
    return slurmctld_config.shutdown_time != 0;
}

/// Some of the job list. Its pointers are good only during the call that gets it.
using JobSlice = std::span<job_record_t* const>;
inline constexpr std::size_t slice_size = 128;

/// Calls `visit(JobSlice)` for the whole job list under `levels`, and lets go of the locks between
/// slices. Jobs that come or go meanwhile are seen at most once.
template <typename Visit>
void walk_jobs(slurmctld_lock_t levels, Visit visit) {
    // Unlocking alone is not enough: glibc would let this thread take the lock straight back.
    constexpr std::chrono::microseconds pause{50};
    // After a long wait for the lock it does more slices, or the walk would take minutes.
    constexpr int wait_per_hold = 32;
    std::array<job_record_t*, slice_size> slice{};
    slurm::Cursor<job_record_t> cursor{job_list};
    for (;; std::this_thread::sleep_for(pause)) {
        const auto asked = uptime();
        const ControllerLock lock{levels};
        const auto granted = uptime();
        const auto hold_until = granted + (granted - asked) / wait_per_hold;
        do {
            const JobSlice jobs = cursor.next(slice);
            visit(jobs);
            if (jobs.size() < slice.size()) return;
        } while (uptime() < hold_until);
    }
}

}  // namespace fairway::plugin
