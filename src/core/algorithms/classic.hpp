// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "model/settings.hpp"
#include "model/share_tree.hpp"
#include "model/standing.hpp"

namespace fairway {

/// 2^(-effective usage / shares / dampening): 0 to 1, and 0 with no shares.
[[nodiscard]] double classic_factor(double effective_usage, double norm_shares,
                                    std::uint32_t dampening);

/// An association among those that it competes with.
struct PlaceInLevel {
    /// Whether the level is the root's.
    bool top_level = false;
    bool uses_parent = false;
    /// Its part of the level's shares; 1 if nobody there has any.
    double share_of_level = 0;
    double norm_shares = 0;
    double norm_usage = 0;
    /// NormUsage of the level's members together, without those that use `parent`.
    double level_norm_usage = 0;
    double owner_norm_shares = 0;
    double owner_effective_usage = 0;
};

/// EffectvUsage under the classic or the depth-oblivious algorithm.
[[nodiscard]] double effective_usage(const PlaceInLevel& place, Algorithm algorithm);

/// The classic or the depth-oblivious figures; the result is indexed like `tree`.
[[nodiscard]] Standings rate_classic(const ShareTree& tree, Algorithm algorithm,
                                     std::uint32_t dampening);

}  // namespace fairway
