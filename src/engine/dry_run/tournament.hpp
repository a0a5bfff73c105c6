// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "base/units.hpp"

namespace fairway::dry_run {

/// The lowest of some changing keys, each in a numbered seat; the lower seat wins a tie. A change
/// takes logarithmic time and, unlike a heap's, no branch that depends on the keys.
class Tournament {
public:
    /// Every seat starts vacant.
    explicit Tournament(std::size_t seats = 0)
        : first_seat_(std::bit_ceil(seats)), matches_(2 * first_seat_) {}

    [[nodiscard]] bool empty() const { return matches_[1].rank == vacant; }

    /// Unless it is `empty`.
    [[nodiscard]] Index winner() const { return matches_[1].seat; }

    /// `key` is not NaN.
    void set(Index seat, double key) {
        // Adding 0 makes -0 tie with 0. The rest maps doubles to integers in the same order.
        const auto bits = std::bit_cast<std::uint64_t>(key + 0.0);
        constexpr std::uint64_t sign = std::uint64_t{1} << 63;
        replay(seat, (bits & sign) != 0 ? ~bits : bits | sign);
    }

    void vacate(Index seat) { replay(seat, vacant); }

private:
    static constexpr std::uint64_t vacant = std::numeric_limits<std::uint64_t>::max() - 1;

    struct Match {
        std::uint64_t rank = vacant;
        Index seat = 0;
    };

    void replay(Index seat, std::uint64_t rank) {
        std::size_t at = first_seat_ + seat;
        for (; at > 1; at /= 2) {
            matches_[at] = {rank, seat};
            const Match rival = matches_[at ^ 1];
            const std::uint64_t beaten = 0 - static_cast<std::uint64_t>(rival.rank < rank + at % 2);
            rank ^= (rank ^ rival.rank) & beaten;
            seat ^= (seat ^ rival.seat) & static_cast<Index>(beaten);
        }
        matches_[at] = {rank, seat};
    }

    std::size_t first_seat_;
    std::vector<Match> matches_;
};

}  // namespace fairway::dry_run
