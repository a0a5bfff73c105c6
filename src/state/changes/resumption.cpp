// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/resumption.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "state/changes/change_file.hpp"

namespace fairway::state {
namespace {

/// What is needed of the files once `plan_recovery` has used them up.
struct FilesSeen {
    bool has_checkpoint = false;
    bool has_stamp = false;
    /// The checkpoint's.
    DecayStamp stamp;
    /// The checkpoint's usage has had this many entries.
    std::size_t entries = 0;
    PerTable<Time> written;
};

/// Adds the entries that a crash has left in the checkpoint alone. False if the log lacks others.
bool complete_log(ChangeLog& log, const Checkpoint& checkpoint) {
    std::vector<Entry> tail = decode_entries(checkpoint.unrecorded, checkpoint.format).entries;
    if (log.entries().size() + tail.size() < checkpoint.entries) return false;
    while (log.entries().size() < checkpoint.entries) {
        log.add(std::move(tail[tail.size() - (checkpoint.entries - log.entries().size())]));
    }
    return true;
}

std::vector<const Change*> changes_after_checkpoint(const ChangeLog& log, const FilesSeen& seen) {
    std::vector<const Change*> changes = log.changes();
    // The time guards against a record that has been put back after a spell without it.
    std::erase_if(changes, [&](const Change* it) {
        return log.position(*it) < seen.entries || it->at < seen.stamp.last_ran;
    });
    return changes;
}

/// Notes the resets that the last cycles made before a crash, or that another plugin made.
void note_last_reset(ChangeLog& log, const FilesSeen& seen, Time last_reset, Time period_start) {
    Time latest = log.timeline().recounted_at();
    for (const Entry& entry : log.entries()) {
        const auto* const reset = std::get_if<Reset>(&entry);
        if (reset != nullptr && reset->ids.empty()) latest = std::max(latest, reset->at);
    }
    const auto note = [&](ResetCause cause, Time at) {
        if (at <= latest) return;
        for (const Table table : {Table::associations, Table::qos}) {
            log.add(Reset{.cause = cause, .table = table, .boundary = at, .at = at});
        }
    };
    if (period_start != no_time && last_reset >= period_start) {
        note(ResetCause::period, period_start);
        // Stock dates a reset by the cycle that made it.
        if (last_reset < period_start + std::chrono::hours{1}) return;
    }
    // Stock also dates its first start as a reset, and only a checkpoint tells the two apart.
    if (seen.has_stamp && last_reset != seen.stamp.last_reset) {
        note(seen.has_checkpoint ? ResetCause::period : ResetCause::loss, last_reset);
    }
}

/// Notes how one table's usage falls short of the record, and returns the changes that it lacks.
std::vector<const Change*> note_shortfall(ChangeLog& log, const FilesSeen& seen, Table table,
                                          Recovery& plan) {
    const bool is_ours = plan.restoration && of_table(plan.restoration->tables, table).rows;
    const Time good_until = is_ours ? plan.decayed_to : of_table(seen.written, table);
    if (good_until == no_time) {
        const Time at = plan.decayed_to;
        log.add(Reset{.cause = ResetCause::loss, .table = table, .boundary = at, .at = at});
        return {};
    }
    // Each change has saved slurmctld's files, so one of a later date has it.
    std::vector<const Change*> lacking =
        is_ours ? changes_after_checkpoint(log, seen) : log.changes();
    if (!is_ours) std::erase_if(lacking, [&](const Change* it) { return it->at <= good_until; });
    Time known_until = plan.restoration ? seen.stamp.last_ran : no_time;
    for (const Change* const change : lacking) {
        known_until = std::max(known_until, is_ours ? change->as_of : change->at);
    }
    if (known_until <= good_until) return lacking;
    log.add(Reset{
        .cause = ResetCause::backup, .table = table, .boundary = good_until, .at = known_until});
    if (!lacking.empty()) {
        plan.notes.push_back(fmt::format(
            "the usage of {} is older than change {}. Refunds are made again for the running time "
            "that it holds, and later recounts are lost; 'fairway recount' brings it up to date",
            table == Table::qos ? "QOS" : "associations", lacking.front()->number));
    }
    return lacking;
}

}  // namespace

Resumption resume(Found found, ChangeLog& log, const Present& present, Time now) {
    Resumption result;
    FilesSeen seen{.has_checkpoint = found.checkpoint.has_value(),
                   .has_stamp = found.stamp && found.stamp->last_reset != no_time &&
                                found.stamp->last_reset <= now,
                   .entries = log.entries().size(),
                   .written = {found.files.associations.written, found.files.qos.written}};
    if (found.checkpoint) {
        seen.stamp = found.checkpoint->cycle.stamp;
        if (found.checkpoint->format >= 3) seen.entries = found.checkpoint->entries;
        result.refunds_due = found.checkpoint->refunds_due;
        if (!complete_log(log, *found.checkpoint)) {
            found.problems.push_back(
                fmt::format("{} is missing or older than the checkpoint; the refunds that it lacks "
                            "stay in the usage, but cannot be listed or undone",
                            change_log_name));
        }
    }
    for (const auto& record : found.journal) {
        const auto* const stretch = std::get_if<Stretch>(&record);
        if (stretch == nullptr || stretch->goes_on) continue;
        result.ended.push_back(*stretch);
        if (!stretch->refund_state.empty()) result.refunds_due.push_back(*stretch);
    }

    Recovery& plan = result.recovery = plan_recovery(std::move(found), present, now);
    // What another plugin has charged for those runs is not known, and it has charged no pool.
    if (!plan.restoration) result.refunds_due.clear();
    if (!plan.restoration && seen.has_checkpoint) {
        Charging charging = log.timeline().charging_at(Time::max());
        charging.from = plan.replay.periods.back().until;
        if (!std::exchange(charging.pools, {}).empty()) log.add(std::move(charging));
    }
    note_last_reset(log, seen, plan.last_reset, present.reset_boundary);
    for (const Table table : {Table::associations, Table::qos}) {
        const std::vector<const Change*> lacking = note_shortfall(log, seen, table, plan);
        of_table(result.correction.usage, table) = usage_rows(log, lacking, table, plan.decayed_to);
    }
    result.correction.policy = policy_refunds(log, changes_after_checkpoint(log, seen));
    return result;
}

}  // namespace fairway::state
