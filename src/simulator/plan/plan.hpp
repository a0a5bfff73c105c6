// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway::simulator {

struct PlanRequest {
    /// Pending records of the snapshot, or of `extra`.
    std::vector<const JobRecord*> wanted;
    /// Pending jobs that are submitted as the snapshot is taken. Each needs its placements,
    /// but not their priorities.
    std::span<const JobRecord> extra;
    /// Of a wanted record that stands for more tasks than this, the last is taken to be this one.
    std::uint32_t most_tasks = 0xffffffff;
    /// The plan looks no further ahead.
    Seconds horizon = std::chrono::days{366};
    /// Nor does it take more steps, each of about 30 ns.
    std::uint64_t budget = 20'000'000;
};

enum class CauseKind : std::uint8_t {
    /// Nothing but the schedulers' next pass.
    none,
    /// Nodes, which the end of `job` freed.
    job_end,
    /// Its turn: `job` was ahead of it and has started or, if that is null, priorities changed.
    turn,
    /// The start or end of the reservation `name`.
    reservation,
    /// The licence `name`, which `job` gave back.
    licence,
    /// The limit `name`, such as "GrpTRES", under which the end of `job`, or decay, made room.
    limit,
    /// The start or end of `job`.
    dependency,
    /// The end of `job`, a task of its array.
    throttle,
    begin_time,
    /// `job` is preempted for it.
    preemption,
};

/// What a job waited for last.
struct Cause {
    CauseKind kind = CauseKind::none;
    /// A record of the snapshot or of `PlanRequest::extra`; may be null.
    const JobRecord* job = nullptr;
    std::string name;
};

enum class Verdict : std::uint8_t {
    starts,
    held,
    /// Waiting would not help it; `PlannedStart::why` says why.
    never,
    /// It depends on `cause.job`, which is held or never starts.
    stuck_behind,
    /// These two come with `not_before`.
    beyond_horizon,
    beyond_budget,
    /// The snapshot lacks what it takes to tell; `PlannedStart::why` says what.
    unknown,
};

struct PlannedStart {
    const JobRecord* job = nullptr;
    /// These four are about its first task.
    Verdict verdict = Verdict::unknown;
    Time first = no_time;
    Index partition = no_index;
    Cause cause;
    /// About its last task; the same as for the first unless the record stands for several.
    Verdict last_verdict = Verdict::unknown;
    Time last = no_time;
    /// Where the plan ended, if either verdict lies beyond that.
    Time not_before = no_time;
    /// A clause about the job, such as "it fits no node".
    std::string why;
};

struct Plan {
    /// Indexed like `PlanRequest::wanted`.
    std::vector<PlannedStart> starts;
    /// Why nothing could be planned, as a clause; every verdict is then `unknown`. Else empty.
    std::string failure;
    /// What the plan could not see or had to assume, as sentences.
    std::vector<std::string> notes;
    /// The site's settings that could change a schedule and that it ignores, as `Key=Value`.
    std::vector<std::string> not_modelled;
    /// What it spent of `PlanRequest::budget`.
    std::uint64_t steps = 0;
};

/// Runs the snapshot's queue forward with no arrivals, until the wanted jobs have started. The
/// same arguments give the same plan, and no job's start depends on which jobs are wanted.
[[nodiscard]] Plan plan(const Snapshot& snapshot, const PlanRequest& request);

}  // namespace fairway::simulator
