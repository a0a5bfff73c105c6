// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/recovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fairway::state {
namespace {

/// No Slurm wrote these files before 2008.
constexpr Time earliest_stamp = std::chrono::sys_days{std::chrono::year{2008} / 1 / 1};
/// Two controllers' clocks may differ by this much.
constexpr Seconds clock_slack{5};
/// assoc_usage says when it was written, not how far it was charged. By default it is saved, and
/// charged, every five minutes, so a smaller gap than this says nothing.
constexpr Seconds usage_stamp_blur = std::chrono::minutes{10};
/// A site may have spent a while under priority/basic, which saves usage but never decays it.
constexpr Seconds longest_pause = std::chrono::days{366};

bool is_past_time(Time time, Time now) {
    return time >= earliest_stamp && time <= now + clock_slack;
}

/// Why stock's file cannot be believed; empty if it can.
std::string stamp_fault(const Found& found, Time now) {
    if (!found.stamp) return "is missing, empty or cut short";
    const Time last_ran = found.stamp->last_ran;
    const Time saved = found.usage_file.written;
    if (!is_past_time(last_ran, now) ||
        (is_past_time(saved, now) && last_ran < saved - longest_pause)) {
        return fmt::format("holds the impossible time {}", to_epoch(last_ran));
    }
    return {};
}

/// Whether assoc_usage is one that slurmctld saved while the journal's writer ran.
bool usage_is_ours(const Found& found, const Tick& tick, Usage loaded_total) {
    if (found.usage_file == tick.usage_file) return true;
    if (found.checkpoint->at_shutdown) return false;
    if (found.usage_file_mid_save) return true;
    if (found.usage_file.written < tick.stamp.last_ran - clock_slack) return false;
    // It was saved after the last cycle, so it must hold a total that there has been since. The
    // file has six decimals for each association.
    const double rounding =
        1e-6 * static_cast<double>(found.checkpoint->associations.ids.size() + 1);
    const auto matches = [&](Usage total) {
        return std::abs(total - loaded_total) <= rounding + 1e-12 * total;
    };
    const auto& stretches = found.journal.stretches;
    return matches(tick.total) || matches(tick.previous_total) ||
           std::any_of(stretches.begin(), stretches.end(),
                       [&](const Stretch& stretch) { return matches(stretch.total); });
}

/// Goes on from the usage that slurmctld loaded. `stamp` is the best word on its last cycle.
void keep_loaded_usage(Recovery& plan, const std::optional<DecayStamp>& stamp, Time saved,
                       Time now) {
    const bool dated = is_past_time(saved, now);
    const Time last_ran = stamp ? std::min(stamp->last_ran, now) : now;
    plan.horizon = dated ? std::min(saved, last_ran) : last_ran;
    plan.decayed_to = last_ran - plan.horizon > usage_stamp_blur ? plan.horizon : last_ran;
    plan.ended_jobs_saved = dated ? saved : now;
    plan.last_reset = stamp && is_past_time(stamp->last_reset, now) ? stamp->last_reset : last_ran;
    plan.latest = last_ran;
}

}  // namespace

Recovery plan_recovery(const Found& found, Usage loaded_total, Time now) {
    Recovery plan{.errors = found.problems};
    std::optional<Tick> tick = found.journal.last_tick;
    if (!tick && found.checkpoint) tick = found.checkpoint->tick;

    const bool stamp_is_ours =
        tick && (found.stamp == tick->stamp || found.stamp == tick->previous_stamp);
    const std::string fault = stamp_is_ours ? "" : stamp_fault(found, now);
    const bool first_start = !tick && !found.stamp && found.usage_file.written == no_time;
    if (!fault.empty() && !first_start) {
        plan.errors.push_back(
            fmt::format("priority_last_decay_ran {}; usage is kept, and dated by {}", fault,
                        tick ? "priority_fairway_checkpoint" : "assoc_usage"));
    }

    std::optional<DecayStamp> stamp = fault.empty() ? found.stamp : std::nullopt;
    if (tick && stamp && !stamp_is_ours) {
        plan.notes.emplace_back("another plugin has run since the checkpoint, which is set aside");
    } else if (tick && !usage_is_ours(found, *tick, loaded_total)) {
        plan.notes.emplace_back("assoc_usage has changed since the checkpoint, which is set aside");
        if (stamp) stamp = tick->stamp;
    } else if (tick) {
        plan.restore = true;
        plan.decayed_to = plan.horizon = found.checkpoint->tick.stamp.last_ran;
        plan.last_reset = found.checkpoint->tick.stamp.last_reset;
        plan.latest = tick->stamp.last_ran;
        if (!found.checkpoint->at_shutdown) {
            plan.notes.push_back(fmt::format(
                "slurmctld did not stop cleanly; recovering from the checkpoint and {} ended runs",
                found.journal.stretches.size()));
        }
        return plan;
    }
    keep_loaded_usage(plan, stamp, found.usage_file.written, now);
    return plan;
}

}  // namespace fairway::state
