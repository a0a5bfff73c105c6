// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_error.hpp"
#include "formats/slurm_conf/slurm_conf.hpp"
#include "model/cluster.hpp"
#include "model/snapshot.hpp"

namespace fairway {

inline constexpr std::size_t most_nodes = 500'000;
inline constexpr std::size_t most_partitions = 5'000;
/// The nodes that partitions and node sets list, added up.
inline constexpr std::size_t most_node_mentions = 10'000'000;

struct ConfiguredNode {
    std::string name;
    /// Its position in `Site::node_kinds`.
    Index kind = 0;
    /// False if it is configured as down, drained or failing.
    bool usable = true;
};

/// What the nodes of one NodeName line each hold.
struct NodeKind {
    /// Indexed like `Cluster::tres`.
    std::vector<std::uint64_t> tres;
    std::vector<std::string> features;
};

/// What a slurm.conf describes.
struct Site {
    /// Its name, settings, TRES, partitions and capacity; the tree is empty. The TRES are those
    /// that Slurm tracks, then any other that a node has or a weight names. The QOS are those that
    /// partitions name, with nothing set.
    Cluster cluster;
    /// Without those in State=FUTURE.
    std::vector<ConfiguredNode> nodes;
    std::vector<NodeKind> node_kinds;
    /// For each partition, ascending positions in `nodes`.
    std::vector<std::vector<Index>> partition_nodes;
    /// The cluster-wide settings in the order read; the last of a key counts.
    std::vector<Assignment> config;
    Origins origins;
    /// The values that Slurm would refuse; each has left its default in place.
    std::vector<InputError> errors;
};

/// Goes on past bad values, and leaves `cluster.tables` empty.
[[nodiscard]] Site describe_site(const SlurmConf& conf, PolicyNames policies);

/// The same, but it throws the first error, and under a policy that has tables it reads the
/// fairway.conf beside `conf.file` if there is one.
[[nodiscard]] Site load_site(const SlurmConf& conf, PolicyNames policies);

/// A snapshot with no accounts and no jobs, and each setting once.
[[nodiscard]] Snapshot as_snapshot(Site site);

/// Among such a snapshot's `unseen`, if its policy runs only where Fairway stands in for stock.
inline constexpr std::string_view stand_in_is_assumed =
    "A file cannot show whether slurmctld has loaded Fairway from PluginDir. This report assumes "
    "so; otherwise the stock plugin runs, and ignores PriorityParameters.";

}  // namespace fairway
