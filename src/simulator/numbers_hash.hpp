// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <bit>
#include <cstdint>

namespace fairway::simulator {

/// For keys that are arrays of whole numbers. Its highest bits are the best.
struct NumbersHash {
    [[nodiscard]] std::uint64_t operator()(const auto& numbers) const noexcept {
        constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
        std::uint64_t hash = 0;
        for (const std::uint64_t each : numbers) hash = (std::rotl(hash, 23) + each) * golden_ratio;
        return hash;
    }
};

}  // namespace fairway::simulator
