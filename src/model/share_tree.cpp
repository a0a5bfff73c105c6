// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/share_tree.hpp"

namespace fairway {

void add_usage(ShareTree& tree, Index association, Usage usage) {
    for (Index at = association; at != no_index; at = tree[at].parent) tree[at].usage += usage;
}

std::vector<Index> parents_first(const std::vector<Index>& parents, Index root) {
    const auto count = static_cast<Index>(parents.size());
    std::vector<Index> first_child(count, no_index);
    std::vector<Index> next_sibling(count, no_index);
    for (Index child = count; child-- > 0;) {
        if (child == root || parents[child] >= count) continue;
        next_sibling[child] = first_child[parents[child]];
        first_child[parents[child]] = child;
    }

    std::vector<Index> order;
    order.reserve(count);
    for (Index at = root; at < count;) {
        order.push_back(at);
        if (first_child[at] != no_index) {
            at = first_child[at];
            continue;
        }
        while (at != root && next_sibling[at] == no_index) at = parents[at];
        at = next_sibling[at];
    }
    return order;
}

}  // namespace fairway
