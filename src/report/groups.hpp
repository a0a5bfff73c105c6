// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace fairway {

// What `fairway groups` prints. Amounts are CPUs, and a figure that the source hides is NaN.

struct GroupRow {
    std::string name;
    /// Its position in `GroupReport::groups`; `no_index` for the root.
    Index parent = no_index;
    /// As configured: CPUs, or else a part of the parent's. The other is NaN.
    double static_quota = 0;
    double dynamic_quota = 0;
    bool accepts_surplus = false;
    bool autoregroup = false;
    double subtree_quota = 0;
    double quota = 0;
    double allocation = 0;
    double in_use = 0;
    double requested = 0;
    /// The CPUs of its account's GrpTRES.
    std::optional<std::uint64_t> limit;
};

struct GroupMember {
    Index association = no_index;
    Index group = 0;
    double effective_priority = 0;
    double real_priority = 0;
    double factor = 1;
    double in_use = 0;
    double requested = 0;
    double usage_hours = 0;
    double floor = 0;
    double ceiling = 0;
    /// It has no jobs and no recent usage.
    bool idle = false;
};

struct GroupReport {
    double pool_size = 0;
    bool oversubscription = false;
    std::string sort_expression;
    std::vector<GroupRow> groups;
    /// Every user's association: by group, and then the best first.
    std::vector<GroupMember> users;
    /// What could not be seen, as sentences.
    std::vector<std::string> notes;
};

}  // namespace fairway
