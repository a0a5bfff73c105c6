// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "model/end_state.hpp"
#include "slurm/compat/controller.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// Tells which runs end in a state that refunds itself. slurmctld gives that state to slurmdbd and,
/// if it requeues the job, overwrites it at once, so it has to be worked out from what is left.
class Endings {
public:
    /// Says whether they differ from those before. Every open run must then be `watch`ed again.
    bool set_states(EndStates states);

    /// Whether `label` needs the node lock besides the job lock.
    [[nodiscard]] bool reads_nodes() const;

    /// For a job that runs.
    void watch(const job_record_t& job);
    void forget(std::uint32_t job) { watched_.erase(job); }

    /// How the end of a run has come to light.
    enum class Sign : std::uint8_t {
        /// slurmctld has called `job_end`.
        announced,
        /// The job's record still describes the run.
        recorded,
        /// The record has gone on to the next run.
        wiped,
    };
    /// Marks a run's last stretch, if it is to be refunded.
    void label(state::Stretch& last, const job_record_t& job, Sign sign);

private:
    /// What a requeue changes.
    struct Watched {
        Time submit = no_time;
        std::uint16_t launches = 0;
        /// Only if `reads_nodes`.
        std::string nodes;
    };

    [[nodiscard]] static std::optional<EndState> state_of(const job_record_t& job, Sign sign,
                                                          const Watched* before);

    EndStates states_;
    std::unordered_map<std::uint32_t, Watched> watched_;
};

}  // namespace fairway::plugin
