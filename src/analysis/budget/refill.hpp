// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/snapshot.hpp"
#include "rules/job_limits.hpp"

namespace fairway::budget {

/// How what is spent of a budget comes back.
struct Refill {
    /// Unset if the source does not tell.
    std::optional<bool> does;
    /// 0 if it does not decay, or that is unknown.
    Seconds half_life{0};
    /// Never `now`, which is over as soon as it is read.
    ResetPeriod reset_period = ResetPeriod::none;
    /// Its QOS has NoDecay. A reset clears it all the same.
    bool no_decay = false;

    [[nodiscard]] bool decays() const { return half_life > Seconds{0}; }
    [[nodiscard]] bool is_reset() const { return reset_period != ResetPeriod::none; }
};

[[nodiscard]] Refill refill_of(const Snapshot& snapshot, LimitOwner owner);

/// The next resets after `now`, enough to hold a period of every length; empty if there are none.
[[nodiscard]] std::vector<Time> resets_after(ResetPeriod period, Time now);

/// A budget that is drawn on at a steady rate. Amounts are in minutes.
struct Drain {
    double limit = 0;
    double spent = 0;
    /// Minutes spent each minute: with no UsageFactor, the amount of the TRES in use.
    double rate = 0;
    Seconds half_life{0};
};

/// When what is spent reaches the limit: `now` if it has, and unset if it never does.
[[nodiscard]] std::optional<Time> runs_out(const Drain& drain, Time now,
                                           std::span<const Time> resets);

}  // namespace fairway::budget
