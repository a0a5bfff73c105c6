// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "state/changes/change_log.hpp"

namespace fairway::state {

/// What a policy that keeps usage of its own is to take off.
struct PolicyRefund {
    Stretch stretch;
    /// Negative to put it back.
    double fraction = 0;
};

/// What recorded changes do to the usage as it stands at one moment.
struct Correction {
    /// To be added.
    PerTable<UsageTable> usage;
    std::vector<PolicyRefund> policy;

    [[nodiscard]] bool empty() const {
        return usage.associations.ids.empty() && usage.qos.ids.empty() && policy.empty();
    }
};

/// What is left at `now` of the postings of a change in `log`: of those for `part`, or of its own
/// if that is null.
[[nodiscard]] std::vector<Posting> carried_postings(const ChangeLog& log, const Timeline& timeline,
                                                    const Change& change, const RunChange* part,
                                                    Time now);

/// The rows that bring some changes in `log` into one table, whose usage is decayed up to `now`.
[[nodiscard]] UsageTable usage_rows(const ChangeLog& log, const std::vector<const Change*>& changes,
                                    Table table, Time now);
[[nodiscard]] std::vector<PolicyRefund> policy_refunds(const ChangeLog& log,
                                                       const std::vector<const Change*>& changes);

}  // namespace fairway::state
