// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "model/snapshot.hpp"
#include "model/trace.hpp"

// A snapshot's jobs as rows of a trace. These name their partitions, QOS and nodes, so they can be
// replayed under a configuration other than the snapshot's.

namespace fairway::simulator {

/// `trace`, which may be empty, from the moment of `snapshot` on: with a row for each of its jobs
/// and tasks, and without the jobs that had ended. A job that both have is there once, with the
/// trace's run time. Throws `std::runtime_error` if they are too many, or too far apart in time.
[[nodiscard]] Trace continued(const Snapshot& snapshot, Trace trace);

/// A row for each job and task of `snapshot`. What they refer to is added to `trace`.
[[nodiscard]] std::vector<TraceJob> task_rows(const Snapshot& snapshot, Trace& trace);

/// The jobs of `snapshot`, and `extra` as if they followed those in `Snapshot::jobs`. What remains
/// of an array is one row, unless a dependency tells its tasks apart.
[[nodiscard]] Trace queue_of(const Snapshot& snapshot, std::span<const JobRecord> extra);

}  // namespace fairway::simulator
