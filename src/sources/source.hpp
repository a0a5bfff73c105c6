// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "model/client/module.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// Where a report gets its data.
struct Source {
    /// `--from`: a file, or "-" for standard input. Empty for the live cluster.
    std::string from;
    /// `-M`: another cluster of the same slurmdbd.
    std::string cluster;
    /// `--config`: a slurm.conf, for a file that has no settings.
    std::string config;
};

/// For a report about jobs: takes the one cluster in SLURM_CLUSTERS for `-M`, as sbatch and squeue
/// do.
void follow_slurm_clusters(Source& source);

/// Asks the controller for what is `wanted`, or reads all of a snapshot, saved sshare output,
/// slurm.conf or `sacctmgr dump`, told apart by content. The result says what the source held.
/// Throws `UsageError`, `InputError` or `std::runtime_error` with a message for the user.
[[nodiscard]] Snapshot load_snapshot(const Source& source, Wanted wanted);

}  // namespace fairway
