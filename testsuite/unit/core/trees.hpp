// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "core/fair_share.hpp"
#include "support/check.hpp"

namespace fairway::test {

inline constexpr Index root = 0;

/// Builds a tree from the top down.
struct Tree {
    ShareTree rows{Association{}};

    Index account(Index parent, std::uint32_t shares = 1) {
        rows.push_back({.parent = parent, .shares = shares});
        return static_cast<Index>(rows.size() - 1);
    }

    Index user(Index parent, Usage usage, std::uint32_t shares = 1) {
        const Index added = account(parent, shares);
        rows[added].is_user = true;
        add_usage(rows, added, usage);
        return added;
    }

    [[nodiscard]] std::vector<Standing> under(Algorithm algorithm = Algorithm::fair_tree,
                                              std::uint32_t dampening = 1) const {
        return fair_share(rows, {.flags = {.algorithm = algorithm}, .dampening = dampening}).rows;
    }
};

}  // namespace fairway::test

/// Equal in the six decimals that sshare prints.
#define EXPECT_PRINTED(actual, expected) EXPECT_NEAR(actual, expected, 5e-7)
