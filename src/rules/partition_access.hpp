// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway {

/// The settings of a partition that can keep a job out, apart from its state and MaxTime.
enum class PartitionRule : std::uint8_t {
    requires_reservation,
    root_only,
    deny_accounts,
    allow_accounts,
    deny_qos,
    allow_qos,
    min_nodes,
    max_nodes,
    max_memory,
};

/// A job in one partition. A rule is not tested if what it needs is unset.
struct PartitionUser {
    Index partition = 0;
    Index qos = no_index;
    Index association = no_index;
    std::string_view account;
    bool is_root = false;
    bool has_reservation = false;
    const JobShape* shape = nullptr;
    /// AllowAccounts counts against it even if PrivateData hides the accounts above its own.
    bool doubt_counts = false;
};

/// In the order of `PartitionRule`.
[[nodiscard]] std::vector<PartitionRule> broken_rules(const Snapshot& snapshot,
                                                      const PartitionUser& user);

/// The number of nodes that MaxNodes is compared with.
[[nodiscard]] std::uint32_t most_nodes_asked(const JobShape& shape);

}  // namespace fairway
