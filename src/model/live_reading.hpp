// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "model/client_module.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// What the controller's replies hold as they are. Whatever takes a parser or a formula is left to
/// the program: PriorityParameters, TRES weights, billing, and priorities in further partitions.
struct LiveReading {
    Snapshot snapshot;
    /// TRESBillingWeights as written, by partition.
    std::vector<std::string> billing_weights;
    /// The local slurm.conf; empty if it describes another cluster.
    std::string slurm_conf;
    /// Whether the controller shows that Fairway is its priority plugin, under whatever name.
    bool shows_fairway = false;
};

FAIRWAY_CLIENT_ENTRY void fairway_read_cluster(bool with_jobs, LiveReading& reading);

}  // namespace fairway
