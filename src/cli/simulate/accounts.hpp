// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "model/cluster.hpp"

namespace fairway::cli::simulate {

/// What slurmdbd would know. With an empty tree, the trace's users get one share each.
struct Accounts {
    Cluster cluster;
    /// Indexed like the tree, or empty.
    std::vector<Index> default_qos;
    std::vector<std::string> not_modelled;
    std::vector<std::string> notes;
};

/// Reads a snapshot or `sacctmgr dump`. Throws `InputError`.
[[nodiscard]] Accounts read_accounts(const std::string& path, bool keep_usage);

}  // namespace fairway::cli::simulate
