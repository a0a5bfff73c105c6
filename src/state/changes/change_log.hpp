// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "state/changes/change.hpp"
#include "state/changes/timeline.hpp"

namespace fairway::state {

inline constexpr std::string_view change_log_name = "priority_fairway_changes";

/// How much of each run has been refunded.
class RefundIndex {
public:
    void add(const RunChange& change);

    /// 0 to 1.
    [[nodiscard]] double refunded(std::uint32_t job, Time start, Time end) const;
    /// Whether it has ever had a refund, even one that was undone.
    [[nodiscard]] bool knows(std::uint32_t job, Time start, Time end) const;
    /// The latest end of such a run that overlaps this time; `no_time` if there is none.
    [[nodiscard]] Time known_until(std::uint32_t job, Time start, Time end) const;

private:
    struct Part {
        Time start;
        Time end;
        double fraction;

        [[nodiscard]] bool has_middle_of(Time from, Time until) const;
    };
    std::unordered_map<std::uint32_t, std::vector<Part>> parts_;
};

/// The record of refunds and recounts, and of all that decides what a run still weighs.
class ChangeLog {
public:
    void add(Entry entry);

    /// In order. The resets are among them.
    [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }
    /// In order, with the undos. They are good while this lives.
    [[nodiscard]] std::vector<const Change*> changes() const;
    /// Null if there is none such.
    [[nodiscard]] const Change* find(std::uint32_t number) const;
    [[nodiscard]] const Change* find_request(std::uint64_t token) const;
    /// Where a change that `find` knows stands among the entries.
    [[nodiscard]] std::size_t position(const Change& change) const;
    [[nodiscard]] std::uint32_t next_number() const;

    /// Whether all of it has been taken back.
    [[nodiscard]] bool is_undone(const Change& change) const;
    [[nodiscard]] bool is_undone(const Change& refund, const RunChange& part) const;

    [[nodiscard]] const RefundIndex& refunds() const { return refunds_; }
    [[nodiscard]] const Timeline& timeline() const { return timeline_; }
    /// As it would be if one recount were undone.
    [[nodiscard]] Timeline timeline_without(std::uint32_t recount) const;

private:
    void index(const Change& change);
    /// Whether a file from before the recount has replaced that table.
    [[nodiscard]] bool was_lost(const Change& recount, Table table) const;

    std::deque<Entry> entries_;
    /// By number.
    std::map<std::uint32_t, std::size_t> positions_;
    std::unordered_map<std::uint64_t, std::uint32_t> numbers_;
    /// A change's number, with the job and start of a run; 0 and `no_time` for a recount.
    std::set<std::tuple<std::uint32_t, std::uint32_t, Time>> undone_;
    RefundIndex refunds_;
    Timeline timeline_;
};

/// The record in a StateSaveLocation; empty if there is none. Only root and SlurmUser can read it.
/// Throws `std::system_error`, or `Damaged` of state/codec.hpp.
[[nodiscard]] ChangeLog read_change_log(const std::string& folder);

}  // namespace fairway::state
