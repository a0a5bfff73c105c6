// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <bit>
#include <cstdint>

#include "state/saved.hpp"

namespace fairway::plugin {

/// Folds one more value into a digest, which any changed bit changes.
[[nodiscard]] constexpr std::uint64_t fold(std::uint64_t digest, std::uint64_t value) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return std::rotl((digest ^ value) * golden_ratio, 29);
}

/// What can be read of the accounting cache without a walk of the associations. Slurm tells a
/// plugin neither of RawUsage=0 nor of an edit of the tree, but a reset shows in the root's usage
/// and most edits in the count. The others are found by the next cycle's walk.
struct Footprint {
    const void* root = nullptr;
    int associations = 0;
    /// Of all the root's figures, and of each QOS's usage, UsageFactor and NoDecay.
    std::uint64_t digest = 0;
    state::Totals totals{};

    /// Needs `read_usage`.
    [[nodiscard]] static Footprint take();

    [[nodiscard]] bool operator==(const Footprint& other) const {
        return root == other.root && associations == other.associations && digest == other.digest;
    }
};

}  // namespace fairway::plugin
