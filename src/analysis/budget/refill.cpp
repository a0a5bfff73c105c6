// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/budget/refill.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "engine/cycle.hpp"
#include "rules/in_force.hpp"

namespace fairway::budget {
namespace {

/// With no reset on the way.
std::optional<Seconds> time_to_limit(const Drain& drain, double spent) {
    if (!(drain.rate > 0)) return std::nullopt;
    double minutes = (drain.limit - spent) / drain.rate;
    if (drain.half_life > Seconds{0}) {
        // What is spent tends to the level at which decay takes as much as jobs add.
        const double mean_life = in_seconds(drain.half_life) / 60 / std::numbers::ln2;
        const double level = drain.rate * mean_life;
        if (level <= drain.limit) return std::nullopt;
        minutes = mean_life * std::log1p((drain.limit - spent) / (level - drain.limit));
    }
    // No date is worth printing beyond a century.
    if (minutes > 100 * 366 * 24 * 60) return std::nullopt;
    return Seconds{std::llround(minutes * 60)};
}

}  // namespace

Refill refill_of(const Snapshot& snapshot, LimitOwner owner) {
    const Settings& settings = snapshot.cluster.settings;
    Refill refill{.no_decay = owner.is_qos && snapshot.cluster.qos[owner.position].no_decay};
    // priority/basic charges a job when it ends, and no plugin decays that.
    if (runs_basic(snapshot)) return refill;
    const bool knows_decay = refill.no_decay || snapshot.knows("PriorityDecayHalfLife");
    if (knows_decay && !refill.no_decay) refill.half_life = settings.half_life;
    if (settings.reset_period > ResetPeriod::now) refill.reset_period = settings.reset_period;
    if (refill.decays() || refill.is_reset()) {
        refill.does = true;
    } else if (knows_decay && snapshot.knows("PriorityUsageResetPeriod")) {
        refill.does = false;
    }
    return refill;
}

std::vector<Time> resets_after(ResetPeriod period, Time now) {
    // In the order of `ResetPeriod`: from the start of any period, these lead into the next.
    constexpr std::array hours_on{0, 0, 36, 8 * 24, 32 * 24, 93 * 24, 367 * 24};
    constexpr std::size_t enough = 12;
    const std::chrono::hours step{hours_on.at(static_cast<std::size_t>(period))};
    std::vector<Time> resets;
    for (Time at = reset_boundary(period, now); at != no_time && resets.size() < enough;) {
        at = resets.emplace_back(reset_boundary(period, at + step));
    }
    return resets;
}

std::optional<Time> runs_out(const Drain& drain, Time now, std::span<const Time> resets) {
    if (drain.spent >= drain.limit) return now;
    Time from = now;
    std::optional<Seconds> lasts = time_to_limit(drain, drain.spent);
    for (const Time reset : resets) {
        if (lasts && from + *lasts < reset) return from + *lasts;
        from = reset;
        lasts = time_to_limit(drain, 0);
    }
    if (!lasts || !resets.empty()) return std::nullopt;
    return from + *lasts;
}

}  // namespace fairway::budget
