// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "model/units.hpp"

namespace fairway::plugin {

/// Enough of the accounting cache to notice that somebody else has changed it. Slurm does not tell
/// a plugin of RawUsage=0, or of a deleted association.
struct Footprint {
    const void* root = nullptr;
    int associations = 0;
    std::uint32_t tres = 0;
    Usage usage = 0;
    Usage qos_usage = 0;

    /// Needs `read_usage`.
    [[nodiscard]] static Footprint take();

    /// Whether nothing but new associations lies between this and `later`.
    [[nodiscard]] bool explains(const Footprint& later) const;
};

}  // namespace fairway::plugin
