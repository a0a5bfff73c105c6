// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string_view>

#include "simulator/live_job.hpp"

namespace fairway::simulator {

/// What last kept a job out of the queue.
struct Release {
    enum class Kind : std::uint8_t { none, dependency, begin_time, throttle };
    Kind kind = Kind::none;
    /// The row whose start or end let it in; may be `no_index`.
    Index by = no_index;
};

/// Why a job never runs.
struct Loss {
    enum class Kind : std::uint8_t {
        held,
        /// It cannot run as it was submitted.
        impossible,
        failed_dependency,
        /// It depends on a job that never runs.
        stuck,
        deadline,
        /// It was still waiting when nothing more could happen.
        left_over,
    };
    Kind kind = Kind::impossible;
    /// What it is counted under, such as "fit no node".
    std::string_view cause;
    /// The row that it depends on; may be `no_index`.
    Index by = no_index;
};

/// For a carried job: whether it has been requeued since the snapshot, which resets its submit
/// time.
[[nodiscard]] inline bool is_rerun(const LiveJob& live) {
    return live.submitted > 0;
}

/// Is told what becomes of the rows of a trace, at `SchedulerState::now`.
class Witness {
public:
    virtual ~Witness() = default;

    /// Some of the row's tasks enter the queue. Not for those that were requeued.
    virtual void queued(Index row, Time eligible, Release release) = 0;
    /// Not for a job that ran when the replay began.
    virtual void started(const LiveJob& /*live*/) {}
    virtual void ended(const LiveJob& live) = 0;
    virtual void lost(Index row, const Loss& loss) = 0;
    /// A reservation or an outage began or ended.
    virtual void site_changed() {}
    [[nodiscard]] virtual bool has_seen_enough() const { return false; }
};

}  // namespace fairway::simulator
