// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/queue/lane_merge.hpp"

#include <algorithm>

namespace fairway::simulator {
namespace {

constexpr auto cursor_is_later = [](const auto& left, const auto& right) {
    return right.place < left.place;
};

}  // namespace

void LaneMerge::forget() {
    front_.clear();
    // A walk's places must not move.
    if (front_.capacity() < lanes_.size()) front_.reserve(2 * lanes_.size());
    whole_ = 0;
    starts_.clear();
    continues_ = false;
}

void LaneMerge::begin_walk() {
    ++walk_;
    if (std::exchange(left_out_, false)) continues_ = false;
    front_.resize(whole_);
}

void LaneMerge::remove(Index slot) {
    lanes_.remove(slot);
    continues_ = false;
    front_.resize(whole_);
    const auto found = std::ranges::find(front_, slot, &QueuePlace::slot);
    if (found != front_.end()) front_.erase(found);
    whole_ = front_.size();
}

void LaneMerge::pass_over(Kin kin, Index slot) {
    Lanes::Lane& lane = *lanes_[slot].lane;
    Lanes::Group& group = *lane.group;
    // Places in a reservation follow an expedited one, and a blocked partition does not stop them.
    if (kin == Kin::partition && lanes_[slot].place.expedited) kin = Kin::owner;
    switch (kin) {
        case Kin::partition:
            if (group.partition >= passed_.size()) passed_.resize(group.partition + 1);
            passed_[group.partition] = walk_;
            break;
        case Kin::owner: group.passed = walk_; break;
        case Kin::limited:
            if (group.passed == walk_ || lane.passed == walk_) break;
            if (allows_(lane.demand->second.request)) break;
            lane.passed = walk_;
            if (group.demands.all_stopped(allows_)) group.passed = walk_;
            break;
    }
}

std::span<QueuePlace> LaneMerge::after(std::size_t read) {
    if (read == front_.size() && whole_ < lanes_.size()) {
        if (!std::exchange(continues_, true)) restart();
        // The next walk will read a little further, as some of these will have started.
        const std::size_t ample = read + 16 + read / 16;
        while (!cursors_.empty() && front_.size() < (left_out_ ? read + 1 : ample)) advance();
    }
    return std::span{front_}.subspan(read);
}

void LaneMerge::restart() {
    // A bound still holds when jobs have left.
    if (starts_.empty()) {
        for (Lanes::Group* group : lanes_.groups()) {
            if (group->heads.empty()) continue;
            starts_.push_back({lanes_.bound(*group, group->heads.size() - 1), 0, group});
        }
        std::make_heap(starts_.begin(), starts_.end(), cursor_is_later);
    }
    cursors_ = starts_;
}

bool LaneMerge::is_passed_over(const Cursor& cursor) const {
    const Lanes::Group& group = *cursor.group;
    return group.passed == walk_ ||
           (group.partition < passed_.size() && passed_[group.partition] == walk_) ||
           (cursor.opened == no_index && lanes_[cursor.place.slot].lane->passed == walk_);
}

void LaneMerge::advance() {
    const Cursor& top = cursors_.front();
    if (is_passed_over(top)) {
        left_out_ = true;
        return pop();
    }
    if (top.opened != no_index) return open_lane();
    if (front_.empty() || front_.back() < top.place) {
        front_.push_back(top.place);
        if (!left_out_) whole_ = front_.size();
    }
    const Index next = lanes_[top.place.slot].next;
    if (next == no_index) return pop();
    replace_top({lanes_.place(next), no_index, top.group});
}

void LaneMerge::open_lane() {
    const Index opened = cursors_.front().opened;
    Lanes::Group& group = *cursors_.front().group;
    if (group.heads.empty()) return pop();
    const std::size_t at = group.heads.size() - 1 - opened;
    replace_top({lanes_.place(group.heads[at].lane->first), no_index, &group});
    if (at == 0) return;
    cursors_.push_back({lanes_.bound(group, at - 1), opened + 1, &group});
    std::push_heap(cursors_.begin(), cursors_.end(), cursor_is_later);
}

/// Unlike `std::pop_heap` and `push_heap`, this is done at once if the cursor still leads.
void LaneMerge::replace_top(const Cursor& cursor) {
    std::size_t at = 0;
    for (std::size_t child = 1; child < cursors_.size(); child = 2 * at + 1) {
        if (child + 1 < cursors_.size() && cursors_[child + 1].place < cursors_[child].place)
            ++child;
        if (!(cursors_[child].place < cursor.place)) break;
        cursors_[at] = cursors_[child];
        at = child;
    }
    cursors_[at] = cursor;
}

void LaneMerge::pop() {
    std::pop_heap(cursors_.begin(), cursors_.end(), cursor_is_later);
    cursors_.pop_back();
}

}  // namespace fairway::simulator
