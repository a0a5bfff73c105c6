// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The controller's replies about jobs, where they differ between releases.

#include <cstdint>

#include "slurm/compat/slurm.hpp"

extern "C" {
#if __has_include("src/common/job_state_reason.h")
#include "src/common/job_state_reason.h"
#endif
}

namespace fairway::slurm {

/// Of a `slurm_job_info_t` or a `priority_factors_object_t`.
[[nodiscard]] std::uint32_t reply_job_id(const auto& record) {
    if constexpr (requires { record.step_id.job_id; }) {
        return record.step_id.job_id;
    } else {
        return record.job_id;
    }
}

/// The word that squeue prints, without the free text that it may put in its place.
template <typename Reason = job_state_reason>
[[nodiscard]] const char* reason_word(std::uint32_t code) {
    const auto reason = static_cast<Reason>(code);
    if constexpr (requires { job_state_reason_string(reason); }) {
        return job_state_reason_string(reason);
    } else {
        return job_reason_string(reason);
    }
}

[[nodiscard]] inline bool is_expedited([[maybe_unused]] const slurm_job_info_t& job) {
#ifdef JOB_EXPEDITING
    return (job.job_state & JOB_EXPEDITING) != 0;
#else
    return false;
#endif
}

/// Until it has tried a job on nodes, the controller raises the most nodes that it reports for the
/// job to its estimate of the fewest, even if the job set no such limit.
inline constexpr bool estimates_max_nodes = FAIRWAY_SLURM_SINCE(23, 11);

/// Among a job's flags from 26.05: it gave no -N, so its most nodes are its count of tasks.
#ifdef JOB_IMPLICIT_MAX_NODES
inline constexpr std::uint64_t implied_max_nodes = JOB_IMPLICIT_MAX_NODES;
#else
inline constexpr std::uint64_t implied_max_nodes = 0;
#endif

/// What sprio asks for. Returns Slurm's status.
[[nodiscard]] int load_priority_factors(auto** reply) {
    if constexpr (requires { slurm_load_job_prio(reply, SHOW_LOCAL); }) {
        return slurm_load_job_prio(reply, SHOW_LOCAL);
    } else {
        return slurm_load_job_prio(reply, nullptr, nullptr, nullptr, SHOW_LOCAL);
    }
}

/// The struct with `priority_age` and the rest; null for a priority that was set directly.
[[nodiscard]] const auto* reply_factors(const auto& record) {
    if constexpr (requires { record.prio_factors; }) {
        return record.direct_prio > 0 ? nullptr : record.prio_factors;
    } else {
        return record.direct_prio > 0 ? nullptr : &record;
    }
}

/// Null if this release does not say.
[[nodiscard]] const char* reply_qos([[maybe_unused]] const auto& record) {
    if constexpr (requires { record.qos; }) {
        return record.qos;
    } else {
        return nullptr;
    }
}

}  // namespace fairway::slurm
