// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "simulator/queue/lanes.hpp"

namespace fairway::simulator {

/// The places of `Lanes` in the order of scheduling, worked out only as far as a walk reads.
class LaneMerge {
public:
    LaneMerge(Lanes lanes, LimitTest allows)
        : lanes_(std::move(lanes)), allows_(std::move(allows)) {}

    /// After any change through this, `forget` must come before the next walk.
    [[nodiscard]] Lanes& lanes() { return lanes_; }
    [[nodiscard]] const Lanes& lanes() const { return lanes_; }
    void forget();

    void begin_walk();

    /// Some of the places from the walk's `read`th on; none only at its end.
    [[nodiscard]] std::span<QueuePlace> after(std::size_t read);

    /// For a slot of the lanes. An owner's kin are those of its `Lanes::Group`.
    void pass_over(Kin kin, Index slot);

    /// Not during a walk.
    void remove(Index slot);

private:
    /// Either a lane from a member on, or a group from its `opened`th highest lane on.
    struct Cursor {
        /// The member's place, or the group's bound.
        QueuePlace place;
        Index opened = no_index;
        Lanes::Group* group = nullptr;
    };

    void restart();
    void advance();
    void open_lane();
    [[nodiscard]] bool is_passed_over(const Cursor& cursor) const;
    void replace_top(const Cursor& cursor);
    void pop();

    Lanes lanes_;
    LimitTest allows_;
    /// The start of the order. The first `whole_` leave out nothing, and serve later walks too.
    std::vector<QueuePlace> front_;
    std::size_t whole_ = 0;
    /// Heaps: a cursor for each group as the cycle began, and the cursors that continue `front_`.
    std::vector<Cursor> starts_;
    std::vector<Cursor> cursors_;
    bool continues_ = false;
    bool left_out_ = false;
    std::uint64_t walk_ = 0;
    /// By partition: the last walk that passed it over.
    std::vector<std::uint64_t> passed_;
};

}  // namespace fairway::simulator
