// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/origins.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// A site's policy, as far as its files or its controller show it.
struct SiteView {
    Snapshot snapshot;
    Origins origins;
    /// Stands for whatever has no line of its own.
    Origin source;
    /// Whether the settings in `origins` are as scontrol prints them, and not as they were typed.
    bool is_report = false;
    /// Whether the associations' limits are known. sshare's output has only the tree.
    bool has_limits = false;
    /// Whether the QOS are known by more than their names, as they are not from an older dump.
    bool has_qos = false;
    /// Whether NodeName lines were read, which also show the GPUs that Slurm does not track.
    bool has_node_lines = false;
};

}  // namespace fairway
