// SPDX-License-Identifier: GPL-2.0-or-later

#include "state/replay.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "support/property.hpp"

namespace fairway::state::replay_test {

double decayed_seconds(Time from, Time until, Time as_of, Seconds half_life) {
    const double life = in_seconds(half_life);
    if (life == 0) return in_seconds(until - from);
    const auto weight = [&](Time at) { return std::exp2(in_seconds(at - as_of) / life); };
    return (weight(until) - weight(from)) * life / std::log(2);
}

double kept(Time from, Time until, Seconds half_life) {
    return half_life == Seconds{0} ? 1
                                   : std::exp2(in_seconds(from - until) / in_seconds(half_life));
}

/// Writes a journal as a controller does, and keeps its usage cycle by cycle.
struct Site {
    void toggle(std::uint32_t job, double rate) {
        const auto found = running.find(job);
        if (found == running.end()) {
            journal.emplace_back(running[job] = {{job, now, now}, now, {.rate = rate}, true});
            return;
        }
        Stretch last = running.extract(found).mapped();
        last.from = std::exchange(last.mark.charged_until, now);
        last.goes_on = false;
        ended.push_back(last);
        journal.emplace_back(last);
    }

    void reprice(std::uint32_t job, double rate) {
        if (!running.contains(job)) return;
        running[job].from = running[job].mark.charged_until;
        running[job].payer.rate = rate;
        journal.emplace_back(running[job]);
    }

    void cycle(Time reset_at) {
        for (auto& [job, run] : running) {
            run.from = std::exchange(run.mark.charged_until, now);
            ended.push_back(run);
        }
        usage *= reset_at != no_time ? 0 : kept(last_cycle, now, half_life);
        for (const Stretch& it : std::exchange(ended, {})) {
            const Time until = it.mark.charged_until;
            usage += it.payer.rate *
                     decayed_seconds(std::clamp(reset_at, it.from, until), until, now, half_life);
        }
        journal.emplace_back(
            CycleRecord{.stamp = {now}, .decay = {half_life}, .reset_at = reset_at});
        last_cycle = now;
    }

    Time now = from_epoch(1000);
    Time last_cycle = now;
    Seconds half_life{0};
    double usage = 500;
    std::map<std::uint32_t, Stretch> running;
    std::vector<Stretch> ended;
    Journal journal;
};

PROPERTY(a_replay_comes_to_what_the_cycles_charged_one_by_one) {
    const auto below = [](unsigned limit) {
        return *rc::gen::resize(100, rc::gen::inRange(0U, limit));
    };
    Site site;
    const Checkpoint checkpoint{.cycle = {.stamp = {site.now}}};
    for (int step = 0; step < 60; ++step) {
        site.now += Seconds{below(20)};
        const unsigned kind = below(20);
        if (kind < 8) site.toggle(below(4), 1 + below(9));
        if (kind >= 8 && kind < 11) site.reprice(below(4), 1 + below(9));
        if (kind == 11) site.half_life = Seconds{100 * below(3)};
        if (kind == 12) site.cycle(std::max(site.now - Seconds{below(9)}, site.last_cycle));
        if (kind == 13) site.journal.emplace_back(Heartbeat{site.now, {site.half_life}});
        if (kind > 13) site.cycle(no_time);
    }
    site.cycle(no_time);

    const Replay replayed = replay(checkpoint, site.journal, {});
    double usage = 500;
    for (const Period& period : replayed.periods) {
        const Seconds half_life = period.decay.half_life;
        usage *= period.reset_at != no_time ? 0 : kept(period.from, period.until, half_life);
        for (const Stretch& it : period.charges) {
            const Time until = it.mark.charged_until;
            usage += it.payer.rate * decayed_seconds(std::clamp(period.reset_at, it.from, until),
                                                     until, period.until, half_life);
        }
    }
    RC_ASSERT(std::abs(usage - site.usage) <= 1e-9 * (1 + site.usage));
    RC_ASSERT(replayed.runs.running.size() == site.running.size());
}

SCENARIO(a_running_job_is_one_charge_however_many_cycles_there_were) {
    Site site;
    const Checkpoint checkpoint{.cycle = {.stamp = {site.now}}};
    site.toggle(1, 5);
    for (int cycle = 0; cycle < 3600; ++cycle) {
        site.now += Seconds{1};
        site.cycle(no_time);
    }
    const auto charges = replay(checkpoint, site.journal, {}).periods.at(0).charges;
    ck_assert(charges.size() == 1 && charges[0].length() == Seconds{3600});
}

}  // namespace fairway::state::replay_test
