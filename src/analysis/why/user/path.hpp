// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/why/inquiry.hpp"

namespace fairway::why {

/// One level on the way from the root to a user.
struct PathStep {
    Index association = no_index;
    /// Fair Tree only: how many users this level puts ahead. Empty if that cannot be seen.
    std::optional<std::uint32_t> users_ahead;
    /// This level does the most to put the user where they are.
    bool decides = false;
};

using Path = std::vector<PathStep>;

/// Follows paths through one tree.
class PathFinder {
public:
    explicit PathFinder(const Inquiry& inquiry);

    /// Top level first, without the root and the accounts that use their parent's shares.
    [[nodiscard]] Path path_to(Index association) const;

private:
    const Inquiry& inquiry_;
    /// The highest FairShare at or under each association; NaN if a better one could be hidden.
    std::vector<double> best_;
};

/// A user's part in an account's usage: 0 to 1.
struct Consumer {
    Index association = no_index;
    double part = 0;
};

/// Up to three users that can be seen under `account`, heaviest first.
[[nodiscard]] std::vector<Consumer> heaviest_users(const Inquiry& inquiry, Index account);

/// Whether the source gave its RawUsage.
[[nodiscard]] bool usage_known(const Snapshot& snapshot, Index association);

}  // namespace fairway::why
