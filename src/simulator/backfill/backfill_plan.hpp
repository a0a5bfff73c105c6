// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "simulator/scenario.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// The reservations of one backfill pass. As in Slurm, a reservation takes whole nodes however
/// little of them the job needs, and both its ends are rounded down to `bf_resolution`.
class BackfillPlan {
public:
    /// `origin` is the time of tick 0.
    BackfillPlan(std::size_t nodes, const SchedulerSettings& settings, Time origin);

    /// Forgets all reservations.
    void begin(Tick now);

    /// For each node, when its first reservation begins, or `never`.
    [[nodiscard]] std::span<const Tick> closing() const { return first_; }

    /// The earliest time from `from` on at which `count` nodes are `ready`, and clear of
    /// reservations for `length`; `never` if that is beyond `bf_window`.
    [[nodiscard]] Tick earliest(std::span<const Tick> ready, std::uint32_t count, Tick length,
                                Tick from);

    /// After an `earliest` that gave `start`, all such nodes. It lasts until the next call.
    [[nodiscard]] std::span<const Index> open_at(Tick start);

    /// Where a reservation for a job would begin and end.
    [[nodiscard]] std::pair<Tick, Tick> slots_of(Tick start, Tick length) const;

    /// Whether a node has no reservation from `from` to just before `until`.
    [[nodiscard]] bool is_clear(Index node, Tick from, Tick until) const {
        return until <= first_[node] || from >= last_[node] ||
               std::ranges::any_of(gaps_[node], [&](const Gap& gap) {
                   return gap.from <= from && until <= gap.until;
               });
    }

    [[nodiscard]] Tick window_end() const { return window_end_; }

    /// The nodes must be clear.
    void reserve(std::span<const Index> nodes, Tick start, Tick length);

private:
    struct Gap {
        Tick from;
        Tick until;
    };

    /// Fills `openings_` with each node's earliest start from `from` on; returns the least.
    Tick find_openings(std::span<const Tick> ready, Tick from, Tick length);
    /// The time by which `count` nodes have had an opening; `never` if not within the window.
    [[nodiscard]] Tick opening_for(std::uint32_t count, Tick least);
    void take(Index node, Tick from, Tick until);
    void add_gap(Index node, Gap gap);
    [[nodiscard]] Tick rounded_down(Tick time) const;

    Tick resolution_;
    Tick phase_;
    Tick window_;
    Tick now_ = 0;
    Tick window_end_ = 0;
    bool empty_ = false;
    /// By node: where its reservations begin and end, and the free stretches between them.
    std::vector<Tick> first_;
    std::vector<Tick> last_;
    std::vector<std::vector<Gap>> gaps_;
    /// No gap of the node is longer.
    std::vector<Tick> widest_gap_;
    std::vector<Index> with_gaps_;
    /// By node, and `never` up to a round number.
    std::vector<Tick> openings_;
    std::vector<Tick> sorted_;
    std::vector<Index> open_;
};

}  // namespace fairway::simulator
