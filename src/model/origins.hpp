// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace fairway {

/// A place in a file.
struct Origin {
    std::string file;
    /// Counts from 1; 0 means the file as a whole.
    std::size_t line = 0;
};

/// A setting as it was written.
struct Written {
    std::string key;
    std::string value;
    Origin origin;
};

/// Where the parts of a `Cluster` were written; empty for those that came from no file.
struct Origins {
    /// slurm.conf's cluster-wide settings in the order read, repeats included.
    std::vector<Written> settings;
    /// By partition name, its settings but for `Nodes`, after those of DEFAULT lines that bear on
    /// priorities.
    std::map<std::string, std::vector<Written>> partitions;
    /// Indexed like the tree.
    std::vector<Origin> associations;
    /// By name, for the QOS that have a line of their own.
    std::map<std::string, Origin> qos;
};

}  // namespace fairway
