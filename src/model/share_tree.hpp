// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace fairway {

/// `Fairshare=parent`, as Slurm stores it.
inline constexpr std::uint32_t parent_shares = 0x7fffffff;

/// The figures of an account, or of a user in an account. Its names are in `AssociationName`.
struct Association {
    Index parent = no_index;
    std::uint32_t shares = 1;
    /// Decayed usage, with that of all descendants.
    Usage usage = 0;
    bool is_user = false;
    /// For usage that is a difference of larger figures: it has this many fewer good bits than
    /// other usage has, which ties must allow for.
    std::uint8_t lost_bits = 0;
    /// The association's `Priority`.
    std::uint32_t priority = 0;

    [[nodiscard]] bool uses_parent() const { return shares == parent_shares; }
};

/// The root is first, and every parent comes before its children.
using ShareTree = std::vector<Association>;

struct AssociationName {
    /// Slurm's association id; 0 if unknown.
    std::uint32_t id = 0;
    std::string account;
    /// Empty for an account.
    std::string user;
    /// Empty unless the association is for one partition.
    std::string partition;
};

/// Adds `usage` to an association and to all its ancestors.
void add_usage(ShareTree& tree, Index association, Usage usage);

/// An order of `parents`' positions that puts each parent before its children, and each subtree
/// in one piece with siblings as given. It leaves out whatever does not descend from `root`.
[[nodiscard]] std::vector<Index> parents_first(const std::vector<Index>& parents, Index root);

}  // namespace fairway
