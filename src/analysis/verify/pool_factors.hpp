// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "analysis/verify/figures.hpp"

namespace fairway::verify {

/// The fair-share factors that the controller may rightly have given in each pool. It reports no
/// pool's figures, so they come from the pools' present usage.
class PoolFactors {
public:
    /// `result` has the differences of the associations.
    PoolFactors(const Evidence& evidence, const Figures& figures, const Result& result);

    /// Empty at a site without pools.
    [[nodiscard]] std::span<const RatedPool> pools() const { return pools_; }

    /// The first is Fairway's; none if that is unknown.
    [[nodiscard]] std::vector<Factor> of(Index association, Index partition) const;

    /// For a job that fits none: from now on `of` also has what the usage of the last cycle, or
    /// finer usage than the source shows, can give its association. Returns whether that adds
    /// anything.
    bool widen(const JobRecord& job);

    /// Why a job that still fits none cannot be held against the controller; empty if it can.
    [[nodiscard]] std::string_view excuse(const JobRecord& job) const;

private:
    void measure_drift();
    [[nodiscard]] Range reach(Index association, Index pool) const;

    const Evidence& evidence_;
    std::vector<RatedPool> pools_;
    /// By association: how far its usage in any pool may be from that of the jobs' terms.
    std::vector<Usage> leeway_;
    bool has_moved_ = false;
    bool was_edited_ = false;
    /// By association and pool.
    std::map<std::pair<Index, Index>, Range> widened_;
};

/// Adds a difference for each association whose pools have more usage than its RawUsage.
void compare_pool_usage(const Evidence& evidence, std::vector<Difference>& differences);

}  // namespace fairway::verify
