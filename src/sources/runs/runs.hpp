// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/run_record.hpp"
#include "model/snapshot.hpp"
#include "sources/source.hpp"

namespace fairway {

/// Where the records of runs come from.
struct RunSource {
    /// That of the snapshot.
    Source cluster;
    /// `--sacct`: saved output, or "-" for standard input. Empty for the cluster's slurmdbd.
    std::string file;
};

/// A run must meet every condition that is set.
struct RunQuery {
    /// It ended at this time or later, or still runs.
    Time since = no_time;
    /// It started before this.
    std::optional<Time> until;
    std::vector<std::string> users;
    /// These very accounts, without those below them.
    std::vector<std::string> accounts;
    /// sacct's full names of the states in which it ended. It must then have ended by `until`.
    std::vector<std::string> states;
    /// Leaves out what is not needed for a price: user, name, nodes, time limit, submission, and
    /// the label of an array's task. It does not go with `users`.
    bool prices_only = false;
    /// For a query of all users and accounts: how long to wait for the records of jobs that
    /// slurmctld has started before `Snapshot::taken`, and slurmdbd has not heard of.
    Seconds patience{0};

    [[nodiscard]] bool matches(const RunRecord& run) const;
};

/// What the records that were read cover.
struct RunCoverage {
    /// PrivateData in slurmdbd.conf hides the jobs of other people, unless the caller coordinates
    /// their account.
    bool hides_jobs = false;
    /// PurgeJobAfter, such as "12 months", and the time before which it may have removed records.
    std::string purge_after;
    Time purged_before = no_time;
    /// Runs that have no end in the records, though slurmctld has no such job. They are left out.
    std::vector<RunRecord> runaways;
    /// The jobs whose records did not come within `RunQuery::patience`.
    std::vector<std::uint32_t> missing;
    /// What could not be seen, as sentences for the user.
    std::vector<std::string> unseen;
};

/// Calls `use` once for each run that has started, in no set order, with its `noted_refund`. An end
/// that slurmdbd has not heard of comes from slurmctld. It holds only a part of the runs in memory
/// at a time. Throws `UsageError`, `InputError` or `ControllerError`, with a message for the user.
RunCoverage read_runs(const RunSource& source, const Snapshot& snapshot, const RunQuery& query,
                      const std::function<void(const RunRecord&)>& use);

/// Every record of the jobs with these ids, such as 12, 12_3 or 12+1, also those that never
/// started; oldest first. A bare id brings all tasks and components. From a file it may bring more.
/// `patience` is for a start or an end that slurmdbd has not heard of yet.
[[nodiscard]] std::vector<RunRecord> read_job_records(const RunSource& source,
                                                      const Snapshot& snapshot,
                                                      const std::vector<std::string>& jobs,
                                                      Seconds patience = {});

/// Throws `ControllerError` unless slurmdbd answers.
void require_database(const RunSource& source, const Snapshot& snapshot);

/// Waits until the source's slurmctld has sent slurmdbd all that it has to, or throws that too.
void await_unsent_records(const RunSource& source, Seconds patience);

/// As much as the caller can find out. What fails is left out.
[[nodiscard]] ChargeHistory read_charge_history(const RunSource& source, const Snapshot& snapshot);

/// Whether the caller is root or SlurmUser.
[[nodiscard]] bool is_administrator(const Snapshot& snapshot);

/// The first few, for a sentence.
[[nodiscard]] std::string first_labels(const std::vector<RunRecord>& runs);

}  // namespace fairway
