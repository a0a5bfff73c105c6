// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <thread>
#include <type_traits>
#include <vector>

#include "hints/prefetch.hpp"
#include "ledger/clock.hpp"
#include "records/locks.hpp"

namespace fairway::plugin {

[[nodiscard]] inline bool shutting_down() {
    return slurmctld_config.shutdown_time != 0;
}

/// Some of the job list. Its pointers are good only during the call that gets it.
using JobSlice = std::span<job_record_t* const>;

/// Calls `visit(JobSlice)` for the whole job list under `levels`, and lets go of the locks between
/// slices. Jobs that come or go meanwhile are seen at most once.
///
/// A walk spends most of its time waiting for memory, so it fetches each slice without the locks.
/// A scout hands each job's address to `prefetch`, when that job may be gone already. A brief hold
/// then notes the `JobParts` of the jobs that are `wanted`, for `prefetch_parts`.
template <typename Prefetch, typename Wanted, typename PrefetchParts, typename Visit>
void walk_jobs(slurmctld_lock_t levels, Prefetch prefetch, [[maybe_unused]] Wanted wanted,
               [[maybe_unused]] PrefetchParts prefetch_parts, Visit visit) {
    // Unlocking alone is not enough: glibc would let this thread take the lock straight back.
    constexpr std::chrono::microseconds pause{50};
    // Where every turn means a long wait, a turn does more, or the walk would take minutes.
    constexpr int wait_per_hold = 32;
    constexpr bool has_parts = !std::is_null_pointer_v<PrefetchParts>;
    // A job takes up to 2 kB of cache, and a slice must stay well inside a core's own 512 kB.
    std::array<job_record_t*, 128> slice{};
    std::vector<JobParts> parts;
    parts.reserve(slice.size());
    slurm::Cursor<job_record_t> scout{job_list};
    slurm::Cursor<job_record_t> second{has_parts ? job_list : nullptr};
    slurm::Cursor<job_record_t> cursor{job_list};
    const auto take = [&](slurm::Cursor<job_record_t>& from) {
        return JobSlice{slice.data(), from.next(slice, [](job_record_t*) {})};
    };

    std::optional<ControllerLock> lock;
    std::chrono::nanoseconds turn_end{0};
    const auto hold = [&] {
        if (lock) return;
        const auto asked = uptime();
        lock.emplace(levels);
        const auto granted = uptime();
        turn_end = granted + (granted - asked) / wait_per_hold;
    };
    const auto let_go = [&] {
        if (uptime() >= turn_end) lock.reset();
    };
    for (;;) {
        scout.next(slice, prefetch);
        if constexpr (has_parts) {
            hold();
            parts.clear();
            for (const job_record_t* const job : take(second)) {
                if (wanted(*job)) parts.push_back(JobParts::of(*job));
            }
            if (!parts.empty()) let_go();
            for (const JobParts& job : parts) {
                prefetch_parts(job);
                pace_hints();
            }
        }
        hold();
        const JobSlice jobs = take(cursor);
        visit(jobs);
        if (jobs.size() < slice.size()) return;
        let_go();
        if (!lock) std::this_thread::sleep_for(pause);
    }
}

/// For a `visit` that reads nothing but the jobs' own records.
template <typename Prefetch, typename Visit>
void walk_jobs(slurmctld_lock_t levels, Prefetch prefetch, Visit visit) {
    walk_jobs(levels, prefetch, nullptr, nullptr, visit);
}

}  // namespace fairway::plugin
