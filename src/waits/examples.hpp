// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <queue>
#include <random>
#include <utility>
#include <vector>

#include "waits/past.hpp"
#include "waits/trees.hpp"

namespace fairway::waits {

/// A bounded sample of the questions that were asked, in which recent ones are likelier to stay.
class Examples {
public:
    /// The job had these inputs at `asked`.
    void add(Index job, Time asked, const Inputs& inputs);

    /// With what has become of their jobs so far. They last until the next `add`.
    [[nodiscard]] std::vector<Lesson> lessons(const Past& past) const;

private:
    struct Example {
        Index job = 0;
        Time asked = no_time;
        Inputs inputs{};
    };

    std::vector<Example> examples_;
    /// A claim to stay and a position in `examples_`, with the weakest on top.
    using Claim = std::pair<double, std::size_t>;
    std::priority_queue<Claim, std::vector<Claim>, std::greater<>> claims_;
    // The same history must give the same model.
    std::minstd_rand random_;
};

}  // namespace fairway::waits
