// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/runs/purge.hpp"

#include <algorithm>

#include "sources/commands/database.hpp"
#include "sources/commands/process.hpp"

namespace fairway {
namespace {

/// A purge takes the oldest records first. So it has taken none if the cluster's first job is too
/// young for it, or is old enough and still there.
bool purge_has_yet_to_bite(const RunSource& source, const Snapshot& snapshot, Time horizon) {
    const std::string first{snapshot.setting("FirstJobId")};
    const auto shows_it = [&](const RunRecord& job) {
        return job.submit > horizon || (!job.is_open() && job.end < horizon);
    };
    return !first.empty() &&
           std::ranges::any_of(read_job_records(source, snapshot, {first}), shows_it);
}

}  // namespace

std::optional<Purge> find_purge(const RunSource& source, const Snapshot& snapshot,
                                const RunCoverage& coverage, Time counts_from, Time oldest) {
    if (!source.file.empty() || coverage.hides_jobs) return std::nullopt;
    const Time horizon = coverage.purged_before;
    const std::string setting = "slurmdbd.conf has PurgeJobAfter=" + coverage.purge_after;
    if (horizon > counts_from && !purge_has_yet_to_bite(source, snapshot, horizon)) {
        return Purge{horizon, setting};
    }
    // The setting may have been another, and `sacctmgr archive dump` needs none.
    try {
        if (commands::totals_show_jobs(snapshot.cluster.name, counts_from, oldest)) {
            return Purge{oldest, "sreport has usage from before the oldest record of a job"};
        }
    } catch (const commands::CommandError&) {
        // PrivateData may close sreport to the caller.
        if (is_administrator(snapshot)) throw;
    }
    return std::nullopt;
}

}  // namespace fairway
