// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <vector>

#include "waits/seen_job.hpp"

namespace fairway::waits {

/// A backfill plan for a partition as one pool, with no nodes, limits or priorities, since history
/// records none of those. Times are seconds from now.
class LightPlan {
public:
    /// What a running job gives back, and when.
    struct Release {
        double at = 0;
        Amounts amounts{};
    };

    /// Jobs of one size and length.
    struct Block {
        /// No more than the capacity.
        Amounts amounts{};
        double length = 0;

        friend bool operator==(const Block&, const Block&) = default;
    };

    LightPlan() = default;
    LightPlan(const Amounts& capacity, std::vector<Release> releases);

    /// When it could start without delaying any that has been added.
    [[nodiscard]] double start_of(const Block& block) const;
    /// False, at no cost, once the plan is full.
    [[nodiscard]] bool starts_now(const Block& block) const {
        return overflow_ == 0 && first_fit(block) == 0;
    }

    /// Gives each of `count` jobs its earliest start. Once the plan is full, further jobs count
    /// only as work, which bounds the cost of a deep queue.
    void add(const Block& block, double count);

private:
    /// What is free from `from` until the next step.
    struct Step {
        double from = 0;
        Amounts free{};
    };

    [[nodiscard]] std::size_t first_fit(const Block& block) const;
    /// Returns how many of `count` it placed side by side; none if the plan is full.
    double place(const Block& block, double count);

    Amounts capacity_{};
    std::vector<Step> steps_;
    std::size_t most_steps_ = 0;
    std::size_t blocks_ = 0;
    Block last_block_;
    /// How long the jobs that are not placed would fill the partition.
    double overflow_ = 0;
};

/// The largest part of `capacity` that `amounts` takes of any kind.
[[nodiscard]] double share_of(const Amounts& amounts, const Amounts& capacity);

}  // namespace fairway::waits
