// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <vector>

#include "model/trace.hpp"
#include "simulator/replay.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// A job waits from `arrival` to `start`, and runs from then to `end`. One that was interrupted or
/// suspended has several of these. What came before the replay began is cut off.
struct FinishedJob {
    BillingRate billing = 0;
    Index association = no_index;
    std::uint32_t cpus = 0;
    Tick arrival = 0;
    Tick start = 0;
    Tick end = 0;
    /// The job's whole wait, also from before the replay. Only its last run has one, and it is
    /// negative for a job that was running when the replay began.
    Tick wait = -1;
    /// With a wait: how long the job ran since its last start, and how long it stood suspended.
    Tick worked = 0;
    Tick suspended = 0;
    /// The seconds of work that were thrown away at `end`, also from before the replay.
    Tick lost = 0;
    /// On a job's last run: it was preempted or lost its node at some time.
    bool interrupted = false;
    /// Of the job's last run.
    Index partition = no_index;

    [[nodiscard]] bool has_wait() const { return wait >= 0; }
};

/// The time of a snapshot, or else the first arrival of a job that ran; `no_time` if none did.
[[nodiscard]] Time replay_begin(const Trace& trace, const Replay& replay);

/// Whether the job was running when the snapshot was taken, so that no policy decided its wait.
[[nodiscard]] bool was_running(const Trace& trace, const TraceJob& job);

/// Shortest wait first, with times from `begin`.
[[nodiscard]] std::vector<FinishedJob> finished_jobs(const Trace& trace, const Replay& replay,
                                                     Time begin);

}  // namespace fairway::simulator
