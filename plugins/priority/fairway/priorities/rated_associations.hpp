// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/units.hpp"

namespace fairway::plugin {

/// The associations of one cycle, by Slurm's id. A job finds its fair share here in one read of
/// memory, where Slurm's own records take two, far apart.
class RatedAssociations {
public:
    struct Entry {
        std::uint32_t id = 0;
        /// In that cycle's tree.
        Index position = no_index;
        double job_factor = 0;
    };

    explicit RatedAssociations(std::size_t count = 0)
        : slots_(std::bit_ceil(count + count / 4 + 1)) {}

    /// At most `count` times.
    void add(const Entry& entry) { slots_[slot_of(entry.id)] = entry; }

    /// For an id that is absent, the position is `no_index` and the factor 0.
    [[nodiscard]] const Entry& find(std::uint32_t id) const { return slots_[slot_of(id)]; }

    /// Where `find` looks first.
    [[nodiscard]] const Entry* home_of(std::uint32_t id) const {
        return &slots_[id & (slots_.size() - 1)];
    }

private:
    [[nodiscard]] std::size_t slot_of(std::uint32_t id) const {
        // Ids come in long runs, which rarely collide. A step is odd, so that it reaches every
        // slot, and differs between neighbours, so that one run does not follow another.
        const std::size_t mask = slots_.size() - 1;
        const std::size_t step = (id * 0x9e3779b97f4a7c15 >> 32) | 1;
        std::size_t at = id & mask;
        while (slots_[at].id != id && slots_[at].position != no_index) at = (at + step) & mask;
        return at;
    }

    std::vector<Entry> slots_;
};

}  // namespace fairway::plugin
