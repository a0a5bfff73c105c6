// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/levels.hpp"

#include <numeric>

namespace fairway {

Levels::Levels(const ShareTree& tree)
    : owner_(tree.size(), no_index),
      first_(tree.size() + 1, 0),
      members_(tree.empty() ? 0 : tree.size() - 1),
      shares_(tree.size(), 0) {
    const auto count = static_cast<Index>(tree.size());
    for (Index at = 1; at < count; ++at) {
        const Index parent = tree[at].parent;
        const Index owner = parent != 0 && tree[parent].uses_parent() ? owner_[parent] : parent;
        owner_[at] = owner;
        ++first_[owner];
        if (!tree[at].uses_parent()) shares_[owner] += tree[at].shares;
    }
    // Each entry becomes the end of its range, and filling backwards moves it to the start.
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (Index at = count; at-- > 1;) members_[--first_[owner_[at]]] = at;
}

}  // namespace fairway
