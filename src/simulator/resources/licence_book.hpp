// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "simulator/scenario.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

struct LicenceCount {
    /// A position in `Snapshot::licences`.
    Index licence = no_index;
    std::uint64_t count = 0;
};

/// Those of the site's licences that a list such as "matlab:2,ansys" names.
[[nodiscard]] std::vector<LicenceCount> licences_named(const Snapshot& site, std::string_view list);

class Calendar;

/// The licences that jobs hold, and those that backfill plans for under `bf_licenses`.
class LicenceBook {
public:
    /// Both must outlive it.
    LicenceBook(const Snapshot& site, const Calendar& calendar);

    /// Whether a job in `reservation`, or in none, can have them from `from` for `length`.
    [[nodiscard]] bool allows(std::span<const LicenceCount> wanted, Index reservation, Tick from,
                              Tick length) const;

    /// The first such time from `from` on, or `never`.
    [[nodiscard]] Tick earliest(std::span<const LicenceCount> wanted, Index reservation, Tick from,
                                Tick length) const;

    void take(Index job, std::span<const LicenceCount> counts, Tick until);
    void move_limit(Index job, std::span<const LicenceCount> counts, Tick until);
    void release(Index job, std::span<const LicenceCount> counts);

    /// Keeps those that the snapshot shows in use and that no job has taken; false if none.
    bool hold_unseen(Tick until);
    void release_unseen();

    void plan(std::span<const LicenceCount> counts, Tick from, Tick until);
    void forget_plans();

private:
    struct Hold {
        Index job;
        Tick from;
        Tick until;
        std::uint64_t count;
    };
    struct Stock {
        std::uint64_t total = 0;
        std::uint64_t used = 0;
        std::vector<Hold> running;
        std::vector<Hold> planned;
    };

    /// The most that is held or planned at any time in the span.
    [[nodiscard]] std::uint64_t peak(const Stock& stock, Tick from, Tick length) const;

    const Snapshot& site_;
    const Calendar& calendar_;
    std::vector<Stock> stocks_;
    std::vector<LicenceCount> unseen_;
};

}  // namespace fairway::simulator
