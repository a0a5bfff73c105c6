// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway {

/// What keeps a pending job waiting.
enum class WaitKind : std::uint8_t {
    // The scheduler does not consider these four at all.
    held,
    dependency,
    begin_time,
    array_throttle,
    /// A limit of an association or a QOS.
    limit,
    /// It cannot run as it was submitted.
    request,
    /// Something that no job ahead of it causes, such as a closed partition.
    circumstance,
    /// The jobs ahead of it, or those that run.
    turn,
};

/// What Slurm's word for a reason, such as "QOSGrpCpuLimit", says about a job.
[[nodiscard]] WaitKind kind_of_reason(std::string_view word);

/// What decides whether a pending job may start.
struct WaitFacts {
    bool held = false;
    /// It has a dependency that is not met.
    bool dependent = false;
    Time begin = no_time;
    /// From `kind_of_reason`.
    WaitKind reason = WaitKind::turn;
};

/// A reason is only what a scheduler last recorded, so the job's own fields are believed first.
[[nodiscard]] constexpr WaitKind wait_kind(const WaitFacts& job, Time now) {
    if (job.held) return WaitKind::held;
    if (job.dependent || job.reason == WaitKind::dependency) return WaitKind::dependency;
    return job.begin > now ? WaitKind::begin_time : job.reason;
}

[[nodiscard]] WaitKind wait_kind(const JobRecord& job, Time now);

/// Sets `state` and `tasks` of a pending job. `job.tasks` comes as the tasks that it stands for, of
/// which an array's `throttle` (0 if none) lets only so many start while `running` others run.
constexpr void set_eligibility(Job& job, WaitKind wait, std::uint32_t throttle = 0,
                               std::uint32_t running = 0) {
    const bool throttled = throttle > 0 && running >= throttle;
    const bool may_start = wait == WaitKind::turn || wait == WaitKind::circumstance;
    job.state = may_start && !throttled ? JobState::eligible : JobState::blocked;
    if (throttle > 0) job.tasks = throttled ? 1 : std::min(job.tasks, throttle - running);
}

/// `set_eligibility` for each pending job that the controller reported.
void derive_job_states(Snapshot& snapshot);

/// The jobs as the plugin gives them to a policy. They are valid while `snapshot` is.
[[nodiscard]] std::vector<Job> jobs_to_rank(const Snapshot& snapshot);

[[nodiscard]] constexpr bool scheduler_considers(WaitKind kind) {
    return kind >= WaitKind::limit;
}

}  // namespace fairway
