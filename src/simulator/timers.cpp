// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/timers.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <numeric>

#include "base/text.hpp"

namespace fairway::simulator {
namespace {

/// Both are built into slurmctld.
constexpr Seconds limit_period{30};
constexpr Seconds reservation_period{5};

/// The moment with the phase of `beat` that is closest to `near`.
Time on_beat(Time beat, Time near) {
    const Seconds ahead = ((beat - near) % limit_period + limit_period) % limit_period;
    return near + (ahead <= limit_period / 2 ? ahead : ahead - limit_period);
}

/// A time at which it looked for jobs past their limits. One loop does that and counts jobs, each
/// every 30 seconds, and its first count comes a second after its start.
Time limit_check_of(const ControllerTimers& seen) {
    if (seen.counted_jobs == no_time)
        return seen.timed_out != no_time ? seen.timed_out : seen.started;
    const Time guess = seen.counted_jobs - Seconds{1};
    // A job that ends by itself after its limit has the state TIMEOUT too.
    constexpr Seconds most_drift{2};
    const Time shown = on_beat(seen.timed_out, guess);
    if (seen.timed_out != no_time && std::chrono::abs(shown - guess) <= most_drift) return shown;
    // The loop cannot be older than the controller, so this one counted at its very start.
    return on_beat(guess, seen.started) + Seconds{1} == seen.started ? seen.started : guess;
}

/// Whether passes of backfill fall in the second of a check. They then come before it, as the loop
/// loses time, or while the jobs that it ended still have their nodes. Only once the loop checks
/// and counts in one turn has it run too long to tell.
bool precedes_check(Time backfilled, Seconds interval, Time checked, const ControllerTimers& seen) {
    const Seconds common{std::gcd(interval.count(), limit_period.count())};
    return common > Seconds{1} && (backfilled - checked) % common == Seconds{0} &&
           on_beat(seen.counted_jobs, checked) != checked;
}

}  // namespace

Seconds span_setting(const Snapshot& site, std::string_view key, Seconds unit, Seconds usual) {
    const std::string_view text = site.setting(key);
    const auto number = parse_number<std::uint16_t>(text.substr(0, text.find(' ')));
    return number ? *number * unit : usual;
}

Timers::Timers(const Scenario& scenario, Time origin) {
    const Snapshot& site = scenario.site;
    const auto timer = [&](Seconds period, Time due) {
        period = std::clamp<Seconds>(period, Seconds{1}, std::chrono::days{365});
        return Timer{ticks(period), ticks(((due - origin) % period + period) % period)};
    };
    full_pass = timer(scenario.scheduler.sched_interval, origin);
    backfill = timer(scenario.scheduler.bf_interval, origin);
    cycle = timer(site.cluster.settings.period(), origin);
    if (!site.timers || site.timers->started == no_time || origin != site.taken) return;

    are_known = true;
    const ControllerTimers& seen = *site.timers;
    const Time checked = limit_check_of(seen);
    const Time looping = on_beat(checked, seen.started);
    time_limits = timer(limit_period, checked);
    reservations = timer(reservation_period, checked);
    full_pass = timer(scenario.scheduler.sched_interval, looping);
    cycle = timer(site.cluster.settings.period(), looping);
    // Once its interval is over, backfill runs as soon as anything changes.
    const Seconds interval = scenario.scheduler.bf_interval;
    if (const Time last = std::max(seen.backfilled, looping); origin - last <= interval) {
        backfill =
            timer(interval, last - Seconds{precedes_check(last, interval, checked, seen) ? 1 : 0});
    }
    kill_wait_ = ticks(span_setting(site, "KillWait", Seconds{1}, Seconds{30}));
    const Seconds usual = span_setting(site, "OverTimeLimit", std::chrono::minutes{1}, {});
    for (const Partition& partition : site.cluster.partitions) {
        const Seconds own =
            partition.rules ? partition.rules->over_time_limit.value_or(usual) : usual;
        over_time_.push_back(own < std::chrono::days{365} ? ticks(own) : 0);
    }
}

Tick Timers::end_after(Tick limit, Index partition) const {
    if (!are_known) return limit;
    // The check of tick 0 is over, or the snapshot would not show the job.
    return time_limits.next(std::max(limit + over_time_[partition], 1));
}

Tick Timers::expected_end(Tick limit, Index partition, Tick now) const {
    if (!are_known || limit > now) return limit;
    return std::max(limit + over_time_[partition] + kill_wait_, now + 1);
}

}  // namespace fairway::simulator
