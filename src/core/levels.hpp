// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/share_tree.hpp"

namespace fairway {

/// Who competes with whom. An account with `Fairshare=parent` is no level of its own: its
/// children compete at the nearest ancestor that has shares.
class Levels {
public:
    explicit Levels(const ShareTree& tree);

    /// The account at whose level `association` competes; `no_index` for the root.
    [[nodiscard]] Index owner(Index association) const { return owner_[association]; }

    /// Those that compete at `account`'s level, in the tree's order.
    [[nodiscard]] std::span<const Index> members(Index account) const {
        return std::span{members_}.subspan(first_[account], first_[account + 1] - first_[account]);
    }

    /// The shares of `account`'s members added up; `parent` counts as none.
    [[nodiscard]] std::uint64_t shares(Index account) const { return shares_[account]; }

private:
    std::vector<Index> owner_;
    std::vector<Index> first_;
    std::vector<Index> members_;
    std::vector<std::uint64_t> shares_;
};

/// `part / whole`, or 0 when there is no whole.
[[nodiscard]] constexpr double fraction(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

/// NormUsage: 0 to 1.
[[nodiscard]] constexpr double normalised_usage(Usage usage, Usage cluster_usage) {
    return usage < cluster_usage ? usage / cluster_usage : fraction(cluster_usage, cluster_usage);
}

}  // namespace fairway
