// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/light_plan.hpp"

#include <algorithm>
#include <cmath>

namespace fairway::waits {
namespace {

/// The most ends of running jobs that are kept exact, and the most pending jobs that are placed.
/// Jobs that are alike and follow each other count as one while they add no step.
constexpr std::size_t plan_depth = 100;

bool has_room(const Amounts& free, const Amounts& wanted) {
    return free[0] >= wanted[0] && free[1] >= wanted[1] && free[2] >= wanted[2];
}

/// Up to the next of eight values in each octave.
double coarsened(double seconds) {
    const double step = std::ldexp(1, std::ilogb(seconds) - 3);
    return std::ceil(seconds / step) * step;
}

}  // namespace

double share_of(const Amounts& amounts, const Amounts& capacity) {
    double share = 0;
    for (std::size_t kind = 0; kind < amounts.size(); ++kind) {
        if (capacity[kind] > 0) share = std::max(share, amounts[kind] / capacity[kind]);
    }
    return share;
}

LightPlan::LightPlan(const Amounts& capacity, std::vector<Release> releases) : capacity_(capacity) {
    Step now{0, capacity};
    for (Release& release : releases) {
        add_amounts(now.free, release.amounts, -1);
        if (releases.size() > plan_depth) release.at = coarsened(release.at);
    }
    std::ranges::sort(releases, {}, &Release::at);
    steps_.push_back(now);
    for (const Release& release : releases) {
        if (release.at > steps_.back().from) steps_.push_back({release.at, steps_.back().free});
        add_amounts(steps_.back().free, release.amounts);
    }
    most_steps_ = steps_.size() + plan_depth;
}

std::size_t LightPlan::first_fit(const Block& block) const {
    std::size_t first = 0;
    // All is free in the last step.
    for (std::size_t at = 0; at + 1 < steps_.size(); ++at) {
        if (!has_room(steps_[at].free, block.amounts)) {
            first = at + 1;
        } else if (steps_[at + 1].from >= steps_[first].from + block.length) {
            break;
        }
    }
    return first;
}

double LightPlan::start_of(const Block& block) const {
    return steps_[first_fit(block)].from + overflow_;
}

double LightPlan::place(const Block& block, double count) {
    const std::size_t first = first_fit(block);
    const double end = steps_[first].from + block.length;
    auto after = std::ranges::lower_bound(steps_, end, {}, &Step::from);
    if (after == steps_.end() || after->from > end) {
        if (steps_.size() >= most_steps_) return 0;
        after = steps_.insert(after, {end, std::prev(after)->free});
    }
    const auto begin = steps_.begin() + static_cast<std::ptrdiff_t>(first);
    for (auto step = begin; step != after; ++step) {
        for (std::size_t kind = 0; kind < block.amounts.size(); ++kind) {
            const double wanted = block.amounts[kind];
            if (wanted > 0) count = std::min(count, std::floor(step->free[kind] / wanted));
        }
    }
    for (auto step = begin; step != after; ++step) add_amounts(step->free, block.amounts, -count);
    return count;
}

void LightPlan::add(const Block& block, double count) {
    if (block != last_block_) ++blocks_;
    last_block_ = block;
    while (count > 0 && overflow_ == 0 && blocks_ <= plan_depth) {
        const double placed = place(block, count);
        if (placed <= 0) break;
        count -= placed;
    }
    overflow_ += count * share_of(block.amounts, capacity_) * block.length;
}

}  // namespace fairway::waits
