// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "analysis/anonymise/aliases.hpp"
#include "model/cluster.hpp"

namespace fairway::anonymous {

/// Replaces the names in `cluster.tables`, and in what the policy saved. It must come before any
/// other use of `names.accounts`. False if the tables would keep a name or rank jobs differently,
/// and so must be dropped.
[[nodiscard]] bool rename_in_policy(Cluster& cluster, std::string& policy_state, Names& names);

}  // namespace fairway::anonymous
