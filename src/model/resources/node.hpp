// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace fairway {

/// Only a node that is `up` takes new jobs. Slurm can show several of these at once, as in
/// DOWN+DRAIN; the later in this list then counts.
enum class NodeState : std::uint8_t {
    up,
    /// DRAIN: the jobs that it has run on.
    drained,
    /// FAIL: likewise, but it is expected to break.
    failing,
    down,
    /// Configured, and not yet part of the cluster.
    future,
};

/// What keeps new jobs off a node for a short while, whatever its state.
enum class NodeActivity : std::uint8_t { none, completing, rebooting, powering_down };

/// A node's generic resource, whether or not Slurm tracks it as a TRES.
struct Gres {
    /// Such as "gpu".
    std::string name;
    /// Such as "a100"; may be empty.
    std::string type;
    std::uint64_t count = 0;
    std::uint64_t allocated = 0;
};

struct Node {
    std::string name;
    NodeState state = NodeState::up;
    /// Why it is not up, in the words of Slurm or an administrator.
    std::string reason;
    bool responding = true;
    /// It has to be powered up before a job can begin on it.
    bool powered_down = false;
    /// A reservation holds it now. These two are known even if the reservation is private.
    bool reserved = false;
    bool in_maintenance = false;
    /// Nodes of lower weight are used first.
    std::uint32_t weight = 1;
    std::uint64_t disk_mb = 0;
    /// What it is configured with; indexed like `Cluster::tres`.
    std::vector<std::uint64_t> tres;
    /// What jobs hold of that; empty if nothing.
    std::vector<std::uint64_t> allocated;
    std::vector<std::string> features;
    std::vector<Gres> gres;
    /// Rising positions in `Cluster::partitions`.
    std::vector<Index> partitions;
    NodeActivity activity = NodeActivity::none;
    /// 0 if unknown. A node may be configured with a CPU for each core, whatever its threads.
    std::uint32_t sockets = 0;
    std::uint32_t cores_per_socket = 0;
    std::uint32_t threads_per_core = 0;
    /// MemSpecLimit: the part of its memory that jobs do not get.
    std::uint64_t system_memory_mb = 0;
    /// The id of the user who has it to themselves, under `--exclusive=user`.
    std::optional<std::uint32_t> owner;
};

}  // namespace fairway
