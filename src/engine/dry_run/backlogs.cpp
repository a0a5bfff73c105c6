// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/dry_run/backlogs.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace fairway::dry_run {

Index Backlogs::enrol(const Job& job) {
    if (job.state == JobState::blocked && blocked_ == Blocked::left_out) {
        ++left_out_;
        return no_index;
    }
    const bool known = job.association != no_index;
    IndexMap& map = known ? by_association_ : by_user_;
    const std::uint32_t key = known ? job.association : job.user_id;
    Index owner = map.find(key);
    if (owner == no_index) {
        owner = static_cast<Index>(owners_.size());
        map.set(key, owner);
        owners_.push_back({.association = job.association, .user_id = job.user_id});
    }
    if (job.state != JobState::running) ++owners_[owner].jobs;
    return owner;
}

void Backlogs::make_room() {
    cursors_.reserve(owners_.size());
    Index total = 0;
    for (const Owner& owner : owners_) {
        cursors_.push_back({.next = total, .end = total});
        total += owner.jobs;
    }
    entries_.resize(total);
}

void Backlogs::add(Index owner, const Job& job, const Appraisal& appraisal) {
    Owner& sums = owners_[owner];
    if (job.state == JobState::running) {
        sums.running += appraisal.cost;
        return;
    }
    const std::uint32_t tasks = std::max(job.tasks, 1U);
    sums.waiting += appraisal.cost * tasks;
    sums.oldest_job = std::min(sums.oldest_job, job.id);
    entries_[cursors_[owner].end++] = {.cost = appraisal.cost,
                                       .precedence = appraisal.precedence,
                                       .id = job.id,
                                       .tasks = tasks,
                                       .lane = appraisal.lane,
                                       .blocked = job.state == JobState::blocked};
}

void Backlogs::sort_backlog(std::span<Entry> backlog) {
    const auto by_lane = [](const Entry& a, const Entry& b) {
        return std::tie(a.lane, b.precedence, a.id) < std::tie(b.lane, a.precedence, b.id);
    };
    if (!std::is_sorted(backlog.begin(), backlog.end(), by_lane)) {
        std::sort(backlog.begin(), backlog.end(), by_lane);
    }
    if (backlog.empty() || backlog.front().lane == backlog.back().lane) return;

    // With each job's turn in place of its lane, the same order takes one job from every lane.
    Index lane = backlog.front().lane;
    Index turn = 0;
    for (Entry& entry : backlog) {
        if (entry.lane != lane) turn = 0;
        lane = std::exchange(entry.lane, turn++);
    }
    std::sort(backlog.begin(), backlog.end(), by_lane);
}

void Backlogs::arrange() {
    for (Cursor& cursor : cursors_) {
        sort_backlog(std::span{entries_}.subspan(cursor.next, cursor.end - cursor.next));
        settle(cursor);
    }
}

void Backlogs::settle(Cursor& cursor) {
    while (cursor.next < cursor.end && entries_[cursor.next].tasks == 0) ++cursor.next;
    if (cursor.next < cursor.end) cursor.cost = entries_[cursor.next].cost;
}

double Backlogs::deal(Index owner) {
    Cursor& cursor = cursors_[owner];
    Entry& entry = entries_[cursor.next];
    if (entry.position == no_index) entry.position = ranked_++;
    std::uint32_t dealt = entry.tasks;
    if (dealt > 1 && single_tasks_ > 0) {
        --single_tasks_;
        dealt = 1;
    }
    entry.tasks -= dealt;
    settle(cursor);
    return entry.cost * dealt;
}

void Backlogs::skip(Index owner) {
    ++cursors_[owner].next;
    settle(cursors_[owner]);
}

void Backlogs::rewind(Index owner) {
    cursors_[owner].next = cursors_[owner].end - owners_[owner].jobs;
    settle(cursors_[owner]);
}

std::vector<Index> Backlogs::place_blocked(Positions& order) const {
    std::vector<Index>& before = order.eligible_before;
    before.assign(entries_.size() + 1, 1);
    for (const Entry& entry : entries_) {
        if (!entry.blocked) continue;
        order.positions.set(entry.id, entry.position);
        before[entry.position] = 0;
    }
    std::vector<Index> places;
    places.reserve(order.eligible + 1);
    for (Index at = 0; at < before.size(); ++at) {
        if (std::exchange(before[at], static_cast<Index>(places.size())) != 0) places.push_back(at);
    }
    return places;
}

void Backlogs::place_eligible(Positions& order, std::span<const Index> places) const {
    Index next = 0;
    for (const Owner& owner : owners_) {
        Index last = 0;
        for (const Entry& entry : std::span{entries_}.subspan(next, owner.jobs)) {
            const Index position = places.empty() ? entry.position : places[entry.position];
            order.positions.set(entry.id, position);
            last = std::max(last, position);
        }
        if (owner.jobs > 0) order.last_positions.set(owner.association, last);
        next += owner.jobs;
    }
}

}  // namespace fairway::dry_run
