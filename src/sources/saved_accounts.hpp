// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "model/origins.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// What a replay takes from a snapshot or from `sacctmgr dump`.
struct SavedAccounts {
    Snapshot snapshot;
    /// Its name in messages.
    std::string file;
    bool is_dump = false;
    /// From a dump only; see `AccountDump`.
    std::vector<Written> unknown_options;
};

/// An association keeps no limit that it only inherits, which the controller would list. Throws
/// `InputError`.
[[nodiscard]] SavedAccounts load_accounts(const std::string& path);

/// Leaves the decayed usage and the spent budgets, but no job and nothing that one holds.
void forget_jobs(Snapshot& snapshot);

/// Leaves neither.
void forget_usage(Snapshot& snapshot);

/// Gives a dump what it cannot have, from a snapshot of its cluster: settings, nodes, licences, the
/// QOS that it does not define, and the usage of those who are in both.
void complete_dump(Snapshot& dump, const Snapshot& site);

}  // namespace fairway
