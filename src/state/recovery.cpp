// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/recovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "state/format_1.hpp"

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
    const Time saved = found.files.associations.written;
    if (!is_past_time(last_ran, now) ||
        (is_past_time(saved, now) && last_ran < saved - longest_pause)) {
        return fmt::format("holds the impossible time {}", to_epoch(last_ran));
    }
    return {};
}

/// The last cycle up to `time`; the checkpoint's if the journal has none.
const CycleRecord& last_cycle(const Checkpoint& checkpoint, const Journal& journal,
                              Time time = Time::max()) {
    const CycleRecord* last = &checkpoint.cycle;
    for (const auto& record : journal) {
        const auto* const cycle = std::get_if<CycleRecord>(&record);
        if (cycle != nullptr && cycle->stamp.last_ran <= time) last = cycle;
    }
    return *last;
}

/// Plans for one table. `of` picks its part out of a `PerTable`.
template <typename Pick>
class TablePlanner {
public:
    TablePlanner(const Found& found, const Checkpoint& checkpoint, Pick of)
        : found_(found), checkpoint_(checkpoint), of_(of), file_(of(found.files)) {}

    /// Whether the file is one that slurmctld saved from the usage that the journal describes.
    [[nodiscard]] bool file_is_ours() const {
        const CycleRecord& cycle = last_cycle(checkpoint_, found_.journal);
        if (file_.is_same_file(of_(cycle.files))) return true;
        if (checkpoint_.at_shutdown) return false;
        if (of_(found_.mid_save)) return true;
        if (file_.written < cycle.stamp.last_ran - clock_slack) return false;
        // It was saved after the last cycle, so it must hold a total that there has been since,
        // or, if slurmctld saved what it had just loaded, that of the file before it.
        const auto is_after_end = [&](const auto& record) {
            const auto* const stretch = std::get_if<Stretch>(&record);
            return stretch != nullptr && has_total(of_(stretch->totals));
        };
        return has_total(of_(cycle.totals)) || has_total(of_(cycle.previous_totals)) ||
               (of_(cycle.files).written != no_time && has_total(of_(cycle.files).total)) ||
               std::any_of(found_.journal.begin(), found_.journal.end(), is_after_end);
    }

    /// The decay and the charges that a file of somebody else's lacks, going by its date.
    [[nodiscard]] std::vector<Period> lacking(std::vector<Period> periods, Time now) const {
        const Time written = file_.written;
        // One that is newer than the journal may be a save of what the last start had restored.
        if (!is_past_time(written, now) || written > periods.back().until) return {};
        const Time checkpointed = checkpoint_.cycle.stamp.last_ran;
        const Time cycled =
            std::min(written, last_cycle(checkpoint_, found_.journal, written).stamp.last_ran);
        if (written < checkpointed) {
            const Time from = checkpointed - written > usage_stamp_blur ? written : checkpointed;
            periods.insert(periods.begin(), {.from = from,
                                             .until = checkpointed,
                                             .decay = checkpoint_.cycle.decay,
                                             .charges = checkpoint_.runs.running});
        }
        for (Period& period : periods) {
            if (period.from < cycled) period.reset_at = no_time;
            period.from = std::max(period.from, std::min(cycled, period.until));
            for (Stretch& charge : period.charges) charge.from = std::max(charge.from, cycled);
            // A run is charged as it ends, without waiting for a cycle.
            std::erase_if(period.charges, [&](const Stretch& charge) {
                return charge.length() <= Seconds{0} ||
                       (!charge.goes_on && charge.mark.charged_until <= written);
            });
        }
        return periods;
    }

private:
    [[nodiscard]] bool has_total(Usage total) const {
        return std::abs(total - file_.total) <= 1e-6 * (file_.rows + 1) + 1e-12 * total;
    }

    const Found& found_;
    const Checkpoint& checkpoint_;
    Pick of_;
    const UsageFile& file_;
};

constexpr auto of_associations = [](auto& both) -> auto& {
    return both.associations;
};
constexpr auto of_qos = [](auto& both) -> auto& {
    return both.qos;
};

/// Goes on from the end of the journal.
void restore(Recovery& plan, const Found& found, Checkpoint& checkpoint, Time now) {
    Restoration& restoration = plan.restoration.emplace();
    const auto plan_table = [&](auto of, std::string_view file) {
        const TablePlanner planner{found, checkpoint, of};
        if (planner.file_is_ours()) {
            of(restoration.tables) = {std::move(of(checkpoint.usage)), plan.replay.periods};
            return;
        }
        of(restoration.tables).periods = planner.lacking(plan.replay.periods, now);
        plan.notes.push_back(fmt::format(
            "{} has changed since the checkpoint, whose copy of that usage is set aside", file));
    };
    plan_table(of_associations, "assoc_usage");
    plan_table(of_qos, "qos_usage");

    restoration.tree = std::move(checkpoint.tree);
    std::size_t charges = 0;
    for (const Period& period : plan.replay.periods) {
        charges += period.charges.size();
        for (const Stretch& charge : period.charges) {
            restoration.tree.push_back({charge.payer.association, charge.payer.account});
        }
    }
    plan.horizon = checkpoint.cycle.stamp.last_ran;
    plan.decayed_to = plan.replay.periods.back().until;
    plan.last_reset = plan.replay.last_reset;
    if (!checkpoint.at_shutdown) {
        plan.notes.push_back(fmt::format(
            "slurmctld did not stop cleanly; recovering from the checkpoint and {} later charges",
            charges));
    }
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
}

}  // namespace

Recovery plan_recovery(Found found, const Present& present, Time now) {
    Recovery plan{.errors = found.problems};
    std::optional<Checkpoint>& checkpoint = found.checkpoint;
    const bool is_format_1 = checkpoint && checkpoint->format == 1;
    if (is_format_1) format_1::complete(found, present.decay);
    if (checkpoint) plan.replay = replay(*checkpoint, found.journal, present);

    const CycleRecord* const cycle = checkpoint ? &last_cycle(*checkpoint, found.journal) : nullptr;
    const Time saved = found.files.associations.written;
    const bool stamp_is_ours =
        cycle != nullptr && (found.stamp == cycle->stamp || found.stamp == cycle->previous_stamp);
    const std::string fault = stamp_is_ours ? "" : stamp_fault(found, now);
    const bool first_start = !checkpoint && !found.stamp && saved == no_time;
    if (!fault.empty() && !first_start) {
        plan.errors.push_back(
            fmt::format("priority_last_decay_ran {}; usage is kept, and dated by {}", fault,
                        checkpoint ? "priority_fairway_checkpoint" : "assoc_usage"));
    }

    std::optional<DecayStamp> stamp = fault.empty() ? found.stamp : std::nullopt;
    if (checkpoint && stamp && !stamp_is_ours) {
        plan.notes.emplace_back("another plugin has run since the checkpoint, which is set aside");
    } else if (is_format_1 && !TablePlanner{found, *checkpoint, of_associations}.file_is_ours()) {
        // Without the prices of running jobs, what the file lacks cannot be told from what it has.
        plan.notes.emplace_back("assoc_usage has changed since the checkpoint, which is set aside");
        if (stamp) stamp = cycle->stamp;
    } else if (checkpoint) {
        restore(plan, found, *checkpoint, now);
        return plan;
    }
    keep_loaded_usage(plan, stamp, saved, now);
    return plan;
}

}  // namespace fairway::state
