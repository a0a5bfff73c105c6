// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cmath>

#include "analysis/verify/verify.hpp"
#include "core/levels.hpp"

namespace fairway::verify {

/// How long the calls to the controller may take together, and how late a cycle may be.
inline constexpr Seconds reading_time{20};

/// Slurm's mark for a figure that is not set. Stock counts with it in places.
inline constexpr double slurms_unset = 0xfffffffe;

/// The values that a figure may stand for, both ends included.
struct Range {
    double low = 0;
    double high = HUGE_VAL;

    [[nodiscard]] static Range around(double value, double error) {
        return {value - error, value + error};
    }
    [[nodiscard]] bool holds(double value) const { return low <= value && value <= high; }
    [[nodiscard]] bool meets(Range other) const { return low <= other.high && other.low <= high; }
    /// What both hold; this one if they do not meet.
    [[nodiscard]] Range within(Range other) const {
        return meets(other) ? Range{std::max(low, other.low), std::min(high, other.high)} : *this;
    }
};

/// For ranges that are not negative.
[[nodiscard]] Range operator/(Range part, Range whole);

/// A snapshot, how exact its figures are, and how far they can have moved since the last cycle.
class Evidence {
public:
    Evidence(const Snapshot& source, Plugin running);

    const Snapshot& snapshot;
    const ShareTree& tree;
    const Levels levels;
    /// With the weights and parameters that are in force.
    Cluster cluster;
    const Settings& settings = cluster.settings;
    const bool may_be_stock;
    /// The longest time between two cycles.
    Seconds period;
    /// The most usage that the cluster can be charged between two cycles; infinite if unknown.
    Usage most_charged = HUGE_VAL;
    /// What the jobs that run now are charged in that time. Indexed like the tree.
    std::vector<Usage> being_charged;
    /// Whether sshare's figures have only the six decimals that it prints.
    bool is_rounded = false;

    [[nodiscard]] const Standing& reported(Index at) const { return snapshot.reported->rows[at]; }
    /// What a figure of sshare stands for; anything, if it is NaN.
    [[nodiscard]] Range range_of(double figure) const;
    [[nodiscard]] Range norm_shares(Index at) const;
    [[nodiscard]] Range usage(Index at) const;
    /// The part of `whole`'s usage that is `at`'s now.
    [[nodiscard]] Range part_of_usage(Index at, Index whole) const;

private:
    void measure_charges();

    double usage_error_ = 0;
};

/// Whether charges and resets since the last cycle can have turned its NormUsage into the tree's.
class UsageDrift {
public:
    explicit UsageDrift(const Evidence& evidence);

    /// Where all of the controller's figures are of one moment.
    [[nodiscard]] bool explains(Index at) const;
    /// Where each is of its own moment in the last two periods.
    [[nodiscard]] bool explains_alone(Index at) const;

private:
    const Evidence* evidence_;
    /// The NormUsage at and below each association that `RawUsage=0` has cleared since.
    std::vector<double> cleared_;
    /// Whether an account's usage has moved as its members' has.
    std::vector<bool> adds_up_;
    bool is_within_reach_ = false;
};

}  // namespace fairway::verify
