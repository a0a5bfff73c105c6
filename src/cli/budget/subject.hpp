// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "model/snapshot.hpp"

// Whom and what `budget` and `usage` are about.

namespace fairway::cli {

/// With neither set, it is the caller. With both, it is the user in that account.
struct Whom {
    std::string user;
    std::string account;

    void declare(CLI::App& app);
    [[nodiscard]] bool is_account() const { return user.empty() && !account.empty(); }
};

/// The user's associations, or the account and then all below it. Spells the names in `whom` as
/// Slurm does. Throws `std::runtime_error` if there is none.
[[nodiscard]] std::vector<Index> associations_meant(const Snapshot& snapshot, Whom& whom);

/// For `--tres`; `no_index` for "wall". Throws `std::runtime_error` if the cluster has none such.
[[nodiscard]] Index tres_named(const Cluster& cluster, const std::string& name);

/// "ana", "ana in lab" or "account lab".
[[nodiscard]] std::string label_of(const Whom& whom);

}  // namespace fairway::cli
