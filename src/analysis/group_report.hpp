// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/snapshot.hpp"
#include "policies/htcondor/rank/pool.hpp"

namespace fairway::htcondor {

struct GroupRow {
    GroupFigures figures;
    /// Its account in the tree; `no_index` for the root, and if the snapshot has none.
    Index account = no_index;
    /// The CPUs of that account's GrpTRES.
    std::optional<std::uint64_t> limit;
};

struct UserRow {
    Submitter submitter;
    /// False if the source hides its usage, so that its priorities mean nothing.
    bool usage_known = true;
};

/// What `policy=htcondor` makes of a snapshot.
struct GroupReport {
    Config config;
    double pool_size = 0;
    /// Indexed like `config.groups`.
    std::vector<GroupRow> groups;
    /// Every user's association: by group, and then the best first.
    std::vector<UserRow> users;
};

/// Throws `InputError` for a broken fairway.conf.
[[nodiscard]] GroupReport report_groups(const Snapshot& snapshot);

}  // namespace fairway::htcondor
