// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway::submit {

/// Whether an association is the one for its user's jobs in `partition`, or for those in any.
[[nodiscard]] bool covers(const AssociationName& name, std::string_view partition);

/// Whether it is in its user's default account.
[[nodiscard]] bool is_default(const Cluster& cluster, Index association);

/// A user's associations, first the one that Slurm would charge: in `account` or else the default
/// one, and for `partition`. Where that leaves a choice, the best FairShare comes first. Either
/// name may be empty.
[[nodiscard]] std::vector<Index> associations_of(const Snapshot& snapshot, std::string_view user,
                                                 std::string_view account,
                                                 std::string_view partition);

/// The QOS of a job that names none. `association` may be `no_index`.
[[nodiscard]] std::string default_qos_of(const Cluster& cluster, Index association);

}  // namespace fairway::submit
