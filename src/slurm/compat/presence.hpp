// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// How a client can tell that slurmctld runs Fairway. Under stock's name no reply says so, and the
// files on a login node prove nothing. So the plugin sets a bit of the controller's PriorityFlags
// that Slurm neither uses, prints nor saves, but sends with its settings to whoever asks.

#include <atomic>
#include <cstdint>

#include "slurm/compat/slurm.hpp"

namespace fairway::slurm {

/// Slurm's own flags count up from bit 0, and have reached bit 11 in 26.05.
inline constexpr std::uint16_t presence_flag = 0x8000;

/// fairway.conf gives somebody other shares in a pool.
inline constexpr std::uint16_t pool_shares_flag = 0x4000;

/// Reading slurm.conf clears it. It needs no lock: it cannot undo a change to the other flags.
inline void announce_presence() {
    std::atomic_ref{slurm_conf.priority_flags} |= presence_flag;
}

inline void announce_pool_shares(bool has_any) {
    const std::atomic_ref flags{slurm_conf.priority_flags};
    if (((flags & pool_shares_flag) != 0) != has_any) flags ^= pool_shares_flag;
}

[[nodiscard]] inline bool shows_pool_shares(const slurm_conf_t& reply) {
    return (reply.priority_flags & pool_shares_flag) != 0;
}

[[nodiscard]] inline bool shows_presence(const slurm_conf_t& reply) {
    return (reply.priority_flags & presence_flag) != 0;
}

}  // namespace fairway::slurm
