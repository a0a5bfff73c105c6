// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/why/inquiry.hpp"

namespace fairway::why {

/// One level on the way from the root to a user or an account.
struct PathStep {
    Index association = no_index;
    /// Fair Tree only: how many users this level puts ahead. Empty if that cannot be seen.
    std::optional<std::uint32_t> users_ahead;
    /// This level does the most to put the user where they are.
    bool decides = false;
};

using Path = std::vector<PathStep>;

/// The highest FairShare at or under each association; NaN if a better one could be hidden.
[[nodiscard]] std::vector<double> best_fair_shares(const Inquiry& inquiry);

/// Top level first, without the root and the accounts that use their parent's shares.
[[nodiscard]] Path path_to(const Inquiry& inquiry, const std::vector<double>& best,
                           Index association);

/// A person's part in an account's usage.
struct Consumer {
    /// Those of their associations there that have usage.
    std::vector<Index> associations;
    /// 0 to 1, over all of them.
    double part = 0;
};

/// Up to three people that can be seen under `account`, heaviest first.
[[nodiscard]] std::vector<Consumer> heaviest_users(const Inquiry& inquiry, Index account);

/// `account` and all that is under it, in the tree's order.
[[nodiscard]] std::vector<Index> subtree_of(const ShareTree& tree, Index account);

/// Whether the source gave its RawUsage.
[[nodiscard]] bool usage_known(const Snapshot& snapshot, Index association);

}  // namespace fairway::why
