// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway {

/// Whether a job may use a reservation; unset if that turns on what the source does not show, such
/// as the members of a group.
[[nodiscard]] std::optional<bool> may_use(const Snapshot& snapshot, const JobRecord& job,
                                          const Reservation& reservation);

/// Whether `other` keeps the jobs of `own` off its nodes.
[[nodiscard]] inline bool keeps_out(const Reservation& own, const Reservation& other) {
    return &own != &other && !own.maintenance && (!own.overlaps || other.maintenance);
}

/// When one that began at `start` next begins, by the local clock. It must repeat.
[[nodiscard]] Time next_occurrence(Recurrence repeats, Time start);

/// When a job would run if it started as soon as it may.
struct RunSpan {
    Time start = no_time;
    Seconds length{0};

    /// Slurm tests only the current or next occurrence, and ignores OverTimeLimit here.
    [[nodiscard]] bool meets(const Reservation& reservation) const {
        return reservation.start < start + length && reservation.end > start;
    }
};

/// Backfill cuts a job down to its `--time-min` to fit it in.
[[nodiscard]] RunSpan span_of(const JobRecord& job, Seconds time_limit, Time now, bool backfills);

/// The longest time between two occurrences; `unlimited_time` if it does not repeat.
[[nodiscard]] Seconds longest_gap(const Reservation& reservation);

struct LicenceShortage {
    const Licence* licence = nullptr;
    std::uint64_t needed = 0;
    /// Kept from the job by reservations, which `reservations` lists unless they are hidden.
    std::uint64_t reserved = 0;
    std::vector<const Reservation*> reservations;

    [[nodiscard]] bool never() const { return needed > licence->total; }
    [[nodiscard]] std::uint64_t free() const {
        const std::uint64_t taken = licence->used + reserved;
        return taken < licence->total ? licence->total - taken : 0;
    }
};

/// How many of the licence `name` a list such as "matlab:2,ansys" has.
[[nodiscard]] std::uint64_t licences_in(std::string_view list, std::string_view name);

/// The licences of which a job that runs for `span` cannot have enough. Of alternatives, as in
/// "a|b", it needs only one.
[[nodiscard]] std::vector<LicenceShortage> licence_shortages(const Snapshot& snapshot,
                                                             const JobRecord& job, RunSpan span);

}  // namespace fairway
