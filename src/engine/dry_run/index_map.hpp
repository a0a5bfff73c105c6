// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/units.hpp"

namespace fairway::dry_run {

/// Job ids or positions to positions, in constant time and in one allocation.
class IndexMap {
public:
    explicit IndexMap(std::size_t expected = 0)
        : slots_(std::bit_ceil(std::max<std::size_t>(2 * expected, 16))) {}

    /// `no_index` if it is absent.
    [[nodiscard]] Index find(std::uint32_t key) const { return slots_[place(key)].value; }

    /// Adds or replaces. `value` is not `no_index`.
    void set(std::uint32_t key, Index value) {
        if (2 * used_ >= slots_.size()) grow();
        Slot& slot = slots_[place(key)];
        if (slot.value == no_index) ++used_;
        slot = {key, value};
    }

private:
    struct Slot {
        std::uint32_t key = 0;
        Index value = no_index;
    };

    [[nodiscard]] std::size_t place(std::uint32_t key) const {
        // Keys come in runs, so eight neighbours stay together in the cache. The step is odd, to
        // reach every slot, and leaves such a run at once.
        constexpr std::uint32_t run = 8;
        constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
        const std::size_t mask = slots_.size() - 1;
        const std::uint64_t spread = (key / run * golden_ratio) >> std::countl_zero(mask);
        std::size_t at = spread ^ (spread % run) ^ ((spread + key) % run);
        while (slots_[at].value != no_index && slots_[at].key != key) at = (at + run + 1) & mask;
        return at;
    }

    void grow() {
        const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
        for (const Slot& slot : old) {
            if (slot.value != no_index) slots_[place(slot.key)] = slot;
        }
    }

    std::vector<Slot> slots_;
    std::size_t used_ = 0;
};

}  // namespace fairway::dry_run
