// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <thread>

#include "locks.hpp"

namespace fairway::plugin {

[[nodiscard]] inline bool shutting_down() {
    return slurmctld_config.shutdown_time != 0;
}

/// Some of the job list. Its pointers are good only during the call that gets it.
using JobSlice = std::span<job_record_t* const>;

/// Calls `visit(JobSlice)` for the whole job list under `levels`, and lets go of the locks between
/// slices. Jobs that come or go meanwhile are seen at most once.
template <typename Visit>
void walk_jobs(slurmctld_lock_t levels, Visit visit) {
    // Unlocking alone is not enough: glibc would let this thread take the lock straight back.
    constexpr std::chrono::microseconds pause{50};
    std::array<job_record_t*, 1024> slice{};
    std::optional<slurm::Cursor<job_record_t>> cursor;
    for (;; std::this_thread::sleep_for(pause)) {
        const ControllerLock lock{levels};
        if (!cursor) cursor.emplace(job_list);
        std::size_t count = 0;
        while (count < slice.size() && (slice[count] = cursor->next()) != nullptr) ++count;
        visit(JobSlice{slice.data(), count});
        if (count < slice.size()) return;
    }
}

}  // namespace fairway::plugin
