// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/binned.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fairway::waits {
namespace {

std::vector<float> thresholds_of(std::span<const Lesson> lessons, std::size_t which) {
    const std::size_t stride = 1 + lessons.size() / 1000;
    std::vector<float> values;
    for (std::size_t at = 0; at < lessons.size(); at += stride) {
        values.push_back((*lessons[at].inputs)[which]);
    }
    std::ranges::sort(values);
    std::vector<float> cuts;
    for (std::size_t bin = 1; bin < Binned::bins; ++bin) {
        // Closer together at the top, where the long waits are.
        const double rest = 1 - static_cast<double>(bin) / Binned::bins;
        const double rank = (1 - rest * std::sqrt(rest)) * static_cast<double>(values.size());
        const float value = values[static_cast<std::size_t>(rank)];
        if (cuts.empty() && values.front() < value) cuts.push_back(values.front());
        if (value == values.back() || cuts.size() + 1 == Binned::bins) break;
        if (cuts.empty() || value > cuts.back()) cuts.push_back(value);
    }
    return cuts;
}

}  // namespace

Binned::Binned(std::span<const Lesson> lessons) : rows(lessons.size()) {
    // To count in an array of fixed size takes a few vector instructions, and no branch.
    std::array<std::array<float, bins>, input::count> padded{};
    for (std::size_t which = 0; which < input::count; ++which) {
        thresholds[which] = thresholds_of(lessons, which);
        padded[which].fill(std::numeric_limits<float>::max());
        std::ranges::copy(thresholds[which], padded[which].begin());
    }
    for (std::size_t at = 0; at < lessons.size(); ++at) {
        for (std::size_t which = 0; which < input::count; ++which) {
            const float value = (*lessons[at].inputs)[which];
            unsigned below = 0;
            for (const float threshold : padded[which]) below += threshold < value ? 1U : 0U;
            rows[at][which] = static_cast<std::uint8_t>(below);
        }
    }
}

}  // namespace fairway::waits
