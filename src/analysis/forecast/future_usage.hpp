// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/decay.hpp"
#include "model/snapshot.hpp"

namespace fairway::forecast {

/// What an association is taken to do from now on.
enum class Conduct : std::uint8_t {
    /// It runs nothing, not even the jobs that it has running.
    stop,
    /// Its running jobs go on to their time limits, and no others start.
    finish,
    /// Its running jobs are replaced by their like for ever.
    running,
    /// Its recent average, or its running jobs up to their time limits while they are billed more.
    average,
    /// For ever the greater of its recent average and its running jobs.
    keep_going,
};

/// A stretch of time in which an association is billed at one rate.
struct BilledTime {
    Index association = no_index;
    BillingRate rate = 0;
    Time from;
    Time until = Time::max();
};

/// The usage that a steady rate of 1 would have left by `now`; 0 if it neither decays nor is reset.
[[nodiscard]] Usage history_of(HalfLife half_life, ResetPeriod period, Time now);

/// Carries the usage of a tree forward from `now`, with decay and resets.
class FutureUsage {
public:
    /// `tree` begins with that of `snapshot`, whose settings and running jobs are used: those of
    /// one pool, unless that is `no_index`.
    FutureUsage(const Snapshot& snapshot, ShareTree tree, Time now, Index pool = no_index);

    /// Whether usage tells a rate: it does not if it neither decays nor is ever reset.
    [[nodiscard]] bool has_average() const { return history_ > 0; }

    /// The steady rate that would have led to the user's present usage; 0 unless `has_average`.
    [[nodiscard]] BillingRate average_rate(Index user) const;
    [[nodiscard]] BillingRate running_rate(Index user) const;

    void add_runs(Index user, Conduct conduct, std::vector<BilledTime>& runs) const;

    /// The tree at `moment`, after `runs`.
    [[nodiscard]] ShareTree at(Time moment, std::span<const BilledTime> runs) const;

private:
    [[nodiscard]] std::span<const BilledTime> jobs_of(Index user) const;

    ShareTree tree_;
    Time now_;
    Seconds half_life_;
    ResetPeriod reset_period_;
    Usage history_;
    /// By association, and then the last to end first.
    std::vector<BilledTime> jobs_;
};

}  // namespace fairway::forecast
