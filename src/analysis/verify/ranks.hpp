// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>

#include "analysis/verify/evidence.hpp"

// Fair Tree's ranks from Level FS alone. The results are indexed like the tree, and count from 1
// for the worst user; they are 0 for an account, and for a user whose Level FS is NaN.

namespace fairway::verify {

using Ranks = std::vector<std::uint32_t>;

/// By the core.
[[nodiscard]] Ranks fairways_ranks(const Evidence& evidence, const std::vector<double>& level_fs);

/// Uses the controller's FairShare to settle what its other figures leave open.
class RankReader {
public:
    using Alike = const std::function<bool(Index, Index)>&;

    explicit RankReader(const Evidence& evidence);

    /// Siblings whose `ranges` overlap may be in any order, or tie, unless they are `alike`. This
    /// gives them the order and the ties that their ranks show.
    [[nodiscard]] std::vector<double> settle(std::vector<double> level_fs,
                                             const std::vector<Range>& ranges, Alike alike) const;

    /// Stock takes tied accounts one after the other, in an order that no reply shows, and gives
    /// the best user of each the rank of the user before.
    [[nodiscard]] Ranks stocks_ranks(const std::vector<double>& level_fs,
                                     std::uint32_t users) const;

private:
    /// Whether the first user at or below an association has the rank of the user before.
    enum class Tie : std::uint8_t { no, yes, perhaps };
    struct Visit {
        Index association;
        Tie tie;
    };

    [[nodiscard]] std::vector<Visit> stocks_order(Index owner, Tie inherited,
                                                  const std::vector<double>& level_fs) const;
    [[nodiscard]] bool has_users(Index at) const { return spans_[at].high > 0; }
    [[nodiscard]] bool shows_first(Index one, Index other) const;
    void settle_run(std::span<Index> run, std::vector<double>& level_fs) const;

    const Evidence* evidence_;
    /// The worst and the best FairShare at and below each association.
    std::vector<Range> spans_;
};

}  // namespace fairway::verify
