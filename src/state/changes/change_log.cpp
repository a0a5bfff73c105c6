// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/change_log.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fairway::state {
namespace {

/// Adds an entry that is no `Change`.
void add_event(Timeline& timeline, const Entry& entry, std::size_t position) {
    if (const auto* const charging = std::get_if<Charging>(&entry)) timeline.add(*charging);
    if (const auto* const reset = std::get_if<Reset>(&entry)) timeline.add(*reset, position);
    if (const auto* const gone = std::get_if<Departures>(&entry)) timeline.add(*gone, position);
}

}  // namespace

Usage added_usage(const Change& change) {
    Usage sum = 0;
    const auto add = [&](const std::vector<Posting>& postings) {
        for (const Posting& posting : postings) {
            if (posting.table == Table::associations) sum += posting.usage;
        }
    };
    add(change.postings);
    for (const RunChange& part : change.runs) add(part.postings);
    return sum;
}

bool RefundIndex::Part::has_middle_of(Time from, Time until) const {
    const Time middle = from + (until - from) / 2;
    return (start <= middle && middle < end) || (start == from && end == until);
}

void RefundIndex::add(const RunChange& change) {
    const EndedRun& run = change.run;
    // The part from before the record's time comes in with the first change.
    const double unseen = knows(run.job, run.start, run.end) ? 0 : change.before;
    parts_[run.job].push_back({run.start, run.end, unseen + change.fraction});
}

double RefundIndex::refunded(std::uint32_t job, Time start, Time end) const {
    const auto found = parts_.find(job);
    if (found == parts_.end()) return 0;
    double sum = 0;
    for (const Part& part : found->second) {
        if (part.has_middle_of(start, end)) sum += part.fraction;
    }
    // Parts such as 0.1 and 0.2 must add up to what was asked for.
    return std::clamp(std::round(sum * 1e12) / 1e12, 0.0, 1.0);
}

bool RefundIndex::knows(std::uint32_t job, Time start, Time end) const {
    const auto found = parts_.find(job);
    return found != parts_.end() &&
           std::any_of(found->second.begin(), found->second.end(),
                       [&](const Part& part) { return part.has_middle_of(start, end); });
}

Time RefundIndex::known_until(std::uint32_t job, Time start, Time end) const {
    Time until = no_time;
    const auto found = parts_.find(job);
    if (found == parts_.end()) return until;
    for (const Part& part : found->second) {
        if (part.start < end && start < part.end) until = std::max(until, part.end);
    }
    return until;
}

void ChangeLog::add(Entry entry) {
    const Entry& added = entries_.emplace_back(std::move(entry));
    const auto* const change = std::get_if<Change>(&added);
    if (change != nullptr) index(*change);
    add_event(timeline_, added, entries_.size() - 1);

    const auto* const reset = std::get_if<Reset>(&added);
    const bool moves_recounts = change != nullptr
                                    ? change->runs.empty()
                                    : reset != nullptr && reset->cause == ResetCause::backup;
    if (moves_recounts) timeline_ = timeline_without(0);
}

void ChangeLog::index(const Change& change) {
    positions_[change.number] = entries_.size() - 1;
    if (change.token != 0) numbers_[change.token] = change.number;
    for (const RunChange& part : change.runs) refunds_.add(part);
    if (change.kind != ChangeKind::undo) return;
    if (change.runs.empty()) undone_.emplace(change.undoes, 0, no_time);
    for (const RunChange& part : change.runs) {
        undone_.emplace(change.undoes, part.run.job, part.run.start);
    }
}

std::vector<const Change*> ChangeLog::changes() const {
    std::vector<const Change*> all;
    all.reserve(positions_.size());
    for (const auto& [number, at] : positions_) all.push_back(&std::get<Change>(entries_[at]));
    return all;
}

const Change* ChangeLog::find(std::uint32_t number) const {
    const auto found = positions_.find(number);
    return found == positions_.end() ? nullptr : &std::get<Change>(entries_[found->second]);
}

const Change* ChangeLog::find_request(std::uint64_t token) const {
    const auto found = numbers_.find(token);
    return found == numbers_.end() ? nullptr : find(found->second);
}

std::size_t ChangeLog::position(const Change& change) const {
    return positions_.at(change.number);
}

std::uint32_t ChangeLog::next_number() const {
    return positions_.empty() ? 1 : positions_.rbegin()->first + 1;
}

bool ChangeLog::is_undone(const Change& change) const {
    if (change.runs.empty()) return undone_.contains({change.number, 0, no_time});
    return std::all_of(change.runs.begin(), change.runs.end(),
                       [&](const RunChange& part) { return is_undone(change, part); });
}

bool ChangeLog::is_undone(const Change& refund, const RunChange& part) const {
    return undone_.contains({refund.number, part.run.job, part.run.start});
}

bool ChangeLog::was_lost(const Change& recount, Table table) const {
    const auto later = entries_.begin() + static_cast<std::ptrdiff_t>(position(recount));
    return std::any_of(later, entries_.end(), [&](const Entry& entry) {
        const auto* const reset = std::get_if<Reset>(&entry);
        return reset != nullptr && reset->cause == ResetCause::backup && reset->table == table &&
               reset->boundary < recount.at;
    });
}

Timeline ChangeLog::timeline_without(std::uint32_t recount) const {
    Timeline timeline;
    for (std::size_t at = 0; at < entries_.size(); ++at) {
        add_event(timeline, entries_[at], at);
        const auto* const change = std::get_if<Change>(&entries_[at]);
        if (change == nullptr || change->kind != ChangeKind::recount || change->number == recount ||
            is_undone(*change)) {
            continue;
        }
        for (const Table table : {Table::associations, Table::qos}) {
            if (!was_lost(*change, table)) timeline.recount(table, change->basis);
        }
    }
    return timeline;
}

}  // namespace fairway::state
