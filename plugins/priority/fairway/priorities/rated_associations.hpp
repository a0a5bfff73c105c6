// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/units.hpp"
#include "model/standing.hpp"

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

    /// Adds each one's factor in each pool.
    void rate_in(std::span<const RatedPool> pools) {
        pools_ = pools.size();
        pool_factors_.assign(slots_.size() * pools_, 0);
        for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
            const Index position = slots_[slot].position;
            for (std::size_t pool = 0; pool < pools_ && position != no_index; ++pool) {
                pool_factors_[slot * pools_ + pool] =
                    pools[pool].standings.rows[position].job_factor;
            }
        }
    }

    /// Those of one of its entries; empty without pools. It does not read the entry.
    [[nodiscard]] std::span<const double> pool_factors(const Entry* entry) const {
        return {pool_factors_.data() + static_cast<std::size_t>(entry - slots_.data()) * pools_,
                pools_};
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
    std::size_t pools_ = 0;
    /// By slot, and then by pool.
    std::vector<double> pool_factors_;
};

}  // namespace fairway::plugin
