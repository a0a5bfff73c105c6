// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "state/changes/change.hpp"

namespace fairway::state {

/// What past running time still weighs, after every change of the half-life and every reset. It is
/// the one formula behind refunds, statements and recounts.
///
/// `ChangeLog::timeline` has all that the plugin has seen. Without that record, add today's
/// `Charging` to an empty one, and a `Reset` of each table for the present reset period.
class Timeline {
public:
    // In the order in which they happened. `entry` is the position in the record.
    void add(const Charging& charging);
    void add(const Reset& reset, std::size_t entry = 0);
    void add(const Departures& departures, std::size_t entry);

    /// Makes it as if one table had always been charged as it is at the recount's moment, and had
    /// lost nothing by accident. A recount works out its usage on a copy that has had this.
    void recount(Table table, const RecountBasis& basis);

    [[nodiscard]] const Charging& charging_at(Time time) const;

    [[nodiscard]] bool has_charging() const { return has_charging_; }

    /// The latest recount's moment; `no_time` if there is none.
    [[nodiscard]] Time recounted_at() const { return books_.associations.recounted_at; }

    /// Who has the usage of a run that ended at `end`: its association or, if that has been seen to
    /// be deleted since, an account.
    [[nodiscard]] std::uint32_t holder(std::uint32_t association, Time end) const;

    /// The seconds of a run at one price that still count at `as_of`, for an association or a QOS.
    /// Times the rate and UsageFactor it is usage. For a job that still runs, `end` is `as_of`.
    [[nodiscard]] double counted(Table table, std::uint32_t id, Time start, Time end,
                                 Time as_of) const;

    /// All that a whole run weighs at `as_of`, in positive figures: for its `holder`, with its
    /// pool, and for its QOS and its partition's. Those where it weighs nothing are left out.
    [[nodiscard]] std::vector<Posting> weigh(const EndedRun& run, Time as_of) const;

    /// The parts of a run that a policy's own usage was charged with.
    [[nodiscard]] std::vector<Stretch> policy_stretches(const EndedRun& run) const;

    /// Where a posting stands in the record, and which running time it is about.
    struct Origin {
        std::size_t entry = 0;
        Time as_of = no_time;
        Time start = no_time;
        Time end = no_time;
    };
    /// What is left of a posting at `now`, and with whom.
    [[nodiscard]] Posting carried(Posting posting, const Origin& origin, Time now) const;

private:
    struct Cut {
        ResetCause cause = ResetCause::period;
        Time boundary = no_time;
        Time at = no_time;
        Time last_end = no_time;
        std::size_t entry = 0;
    };
    struct Heir {
        std::uint32_t account = 0;
        Time at = no_time;
        std::size_t entry = 0;
    };
    struct Book {
        /// The first reaches back for ever.
        std::vector<Charging> chargings{Charging{}};
        std::vector<Cut> of_all;
        std::unordered_map<std::uint32_t, std::vector<Cut>> by_id;
        Time recounted_at = no_time;
    };
    struct Span {
        Time from;
        Time until;
    };

    /// Follows usage from one holder to the next, calls `visit(cut)` for each reset that it meets
    /// from `entry` on, and returns the last holder.
    template <typename Visit>
    std::uint32_t follow(Table table, std::uint32_t id, Time end, std::size_t entry,
                         Visit visit) const;
    /// What resets have left of `part` of a run that ended at `end`.
    [[nodiscard]] Span left_of(Table table, std::uint32_t id, Span part, Time end) const;
    /// Calls `visit(charging, seconds)` for what each part of `span` counts at `as_of`, and returns
    /// what is left by then of usage from before it.
    template <typename Visit>
    double integrate(Table table, std::uint32_t id, Span span, Time as_of, Visit visit) const;

    PerTable<Book> books_;
    std::unordered_map<std::uint32_t, std::vector<Heir>> heirs_;
    /// When a policy began and ceased to keep usage of its own, by turns.
    std::vector<Time> policy_turns_;
    bool has_charging_ = false;
};

}  // namespace fairway::state
