// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "model/run_record.hpp"
#include "model/snapshot.hpp"
#include "sources/commands/runs.hpp"
#include "sources/source.hpp"

namespace fairway {

/// The jobs that slurmctld knows, to hold slurmdbd's records against. Those come seconds late as a
/// rule, and never if a message was lost.
class ControllersJobs {
public:
    /// Asks a live controller, and otherwise takes the snapshot's. Throws `CommandError`.
    ControllersJobs(const Source& source, const Snapshot& snapshot);

    /// Whether a record that has no end is surely that of a job that runs.
    [[nodiscard]] bool runs_on(const RunRecord& run) const;
    /// Whether slurmdbd has heard of the run's end before its start, as it does of a job that lasts
    /// a few seconds. Until the start comes, the record has no partition, QOS or user id.
    [[nodiscard]] bool is_sketch(const RunRecord& run) const {
        return run.partition.empty() && !run.is_open() && jobs_.contains(run.job);
    }
    /// Whether the job may be in the queue again.
    [[nodiscard]] bool may_wait(std::uint32_t job) const;

    /// Gives such a record the end that slurmctld knows, if there is one. False for a runaway.
    [[nodiscard]] bool settle(RunRecord& run, Time now) const;

    /// Whether slurmctld knows of a start or an end that `records` lack. They are all that slurmdbd
    /// has of the jobs with these ids.
    [[nodiscard]] bool is_ahead_of(const std::vector<RunRecord>& records,
                                   const std::vector<std::uint32_t>& ids) const;

    /// Whether this is the first record of a run that slurmctld knows.
    [[nodiscard]] bool is_awaited(const RunRecord& run) const;
    void tick_off(const RunRecord& run);
    /// In rising order, the jobs that ran between the two and have not been ticked off.
    [[nodiscard]] std::vector<std::uint32_t> without_record(Time from, Time until) const;

private:
    enum class Stage : std::uint8_t { waiting, running, ended };
    struct Entry {
        commands::KnownJob known;
        Stage stage = Stage::waiting;
        bool has_record = false;
    };

    void add(commands::KnownJob known);
    [[nodiscard]] const Entry* find(std::uint32_t job) const;

    std::unordered_map<std::uint32_t, Entry> jobs_;
    /// False if some may be hidden.
    bool is_whole_ = false;
};

}  // namespace fairway
