// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "waits/trees.hpp"

namespace fairway::waits {

/// The lessons with each input replaced by its rank among a few thresholds.
struct Binned {
    static constexpr std::size_t bins = 32;

    /// `lessons` must not be empty.
    explicit Binned(std::span<const Lesson> lessons);

    /// Rising, and fewer than `bins`. An input that never varies has none.
    std::array<std::vector<float>, input::count> thresholds;
    /// For each lesson and input, how many thresholds lie below its value.
    std::vector<std::array<std::uint8_t, input::count>> rows;
};

}  // namespace fairway::waits
