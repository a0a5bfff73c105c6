// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <vector>

#include "base/input_error.hpp"
#include "formats/slurm_conf/slurm_conf.hpp"
#include "model/cluster.hpp"
#include "model/resources/licence.hpp"
#include "model/resources/node.hpp"

namespace fairway {

inline constexpr std::size_t most_nodes = 500'000;
inline constexpr std::size_t most_partitions = 5'000;
/// The nodes that partitions and node sets list, added up.
inline constexpr std::size_t most_node_mentions = 10'000'000;
/// The features, GRES and reasons of all nodes, added up.
inline constexpr std::size_t node_text_limit = 256 * mebibyte;

/// What a slurm.conf describes.
struct Site {
    /// Its name, settings, TRES and partitions. The TRES are those that Slurm tracks, then any
    /// other that a node has or a weight names; a table may end before the last of them. The QOS
    /// are those that partitions name, with nothing set.
    Cluster cluster;
    std::vector<Node> nodes;
    /// The cluster-wide settings in the order read; the last of a key counts.
    std::vector<Assignment> config;
    /// `SlurmConf`'s `is_whole` and `moved`.
    bool is_whole = false;
    std::vector<std::string> moved;
    Origins origins;
    /// The values that Slurm would refuse; each has left its default in place.
    std::vector<InputError> errors;
};

/// Of a list such as "matlab:10,ansys", in which a name that comes again adds to its count. An
/// entry of another form is left out, and a replay names that licence if a job asks for it.
[[nodiscard]] std::vector<Licence> parse_licences(std::string_view list);

/// Goes on past bad values, and leaves `cluster.tables` empty.
[[nodiscard]] Site describe_site(const SlurmConf& conf, PolicyNames policies);

}  // namespace fairway
