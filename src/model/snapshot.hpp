// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster.hpp"
#include "model/job.hpp"
#include "model/standing.hpp"

namespace fairway {

/// A job as a login node sees it.
struct JobRecord {
    /// Its `tres` is left empty; `view()` has it.
    Job job;
    std::vector<std::uint64_t> tres;
    std::string name;
    std::string user;
    std::string account;
    std::uint32_t priority = 0;
    /// Slurm's word for why it waits, such as "Priority".
    std::string reason;

    /// Valid while this record is.
    [[nodiscard]] Job view() const {
        Job result = job;
        result.tres = tres;
        return result;
    }
};

/// A cluster at one moment, as far as the source showed it.
struct Snapshot {
    Time taken = no_time;
    Cluster cluster;
    /// The source's own figures, indexed like the tree; NaN for those that it did not give.
    std::optional<Standings> reported;
    /// False if PrivateData or a partial file left associations out.
    bool whole_tree = true;
    /// False if the source has no settings, so that `cluster.settings` holds Slurm's defaults.
    bool has_settings = true;
    /// `scontrol show config`, for the settings that `Settings` does not hold.
    std::vector<Assignment> config;
    std::vector<JobRecord> jobs;
    /// What could not be seen, as sentences for the user.
    std::vector<std::string> unseen;
};

}  // namespace fairway
