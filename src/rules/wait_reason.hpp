// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "model/job_record.hpp"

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

/// Slurm's reason can lag, so the job's own fields are believed first.
[[nodiscard]] WaitKind wait_kind(const JobRecord& job, Time now);

[[nodiscard]] constexpr bool scheduler_considers(WaitKind kind) {
    return kind >= WaitKind::limit;
}

}  // namespace fairway
