// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "waits/inputs.hpp"

namespace fairway::waits {

/// A full binary tree. Fork n leads to 2n + 2 if its input is above its threshold, else to 2n + 1.
struct Tree {
    static constexpr std::size_t depth = 5;
    static constexpr std::size_t forks = (1U << depth) - 1;

    std::array<std::uint8_t, forks> inputs{};
    std::array<float, forks> thresholds{};
    std::array<float, forks + 1> leaves{};
};

/// Gradient-boosted trees, whose leaves add up.
using Forest = std::vector<Tree>;

[[nodiscard]] double sum_of(const Forest& forest, const Inputs& inputs);

struct Lesson {
    const Inputs* inputs = nullptr;
    /// The trees learn `target` less `first_guess`. Both are logarithms.
    float first_guess = 0;
    float target = 0;
    float weight = 1;
};

/// A forest for each of `quantiles`, with the least pinball loss. The same lessons always give the
/// same forests.
[[nodiscard]] std::vector<Forest> grow_forests(std::span<const Lesson> lessons,
                                               std::span<const double> quantiles);

}  // namespace fairway::waits
