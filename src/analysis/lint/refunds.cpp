// SPDX-License-Identifier: GPL-2.0-or-later
#include <string>
#include <vector>

#include "analysis/lint/lint.hpp"
#include "base/wording.hpp"
#include "rules/limits.hpp"

namespace fairway::lint {
namespace {

void check_ends_at_will(Review& review) {
    std::vector<std::string> chosen;
    for (const EndState state :
         {EndState::cancelled, EndState::failed, EndState::timeout, EndState::out_of_memory}) {
        if (review.settings.parameters.refund_states.contains(state))
            chosen.emplace_back(end_state_name(state));
    }
    if (chosen.empty()) return;
    review.report("refund-at-will", review.at("PriorityParameters"),
                  "any user can have a job end as {} once its work is done, and so run for free; "
                  "keep refund= to states such as NODE_FAIL, and use 'fairway refund' for the rest",
                  listed(chosen));
}

/// Only with limits does slurmctld call the plugin before a requeue wipes the sign of preemption.
void check_preemption_is_seen(Review& review) {
    if (!review.settings.parameters.refund_states.contains(EndState::preempted) ||
        !review.knows("AccountingStorageEnforce") ||
        enforcement_of(review.value("AccountingStorageEnforce")) != Enforcement::none) {
        return;
    }
    review.report("refund-missed", review.at("PriorityParameters"),
                  "slurmctld does not tell the plugin of a job that it preempts and requeues, so "
                  "refund= can miss it; add 'limits' to AccountingStorageEnforce, or run 'fairway "
                  "refund --state PREEMPTED' each night");
}

}  // namespace

void check_refunds(Review& review) {
    check_ends_at_will(review);
    check_preemption_is_seen(review);
}

}  // namespace fairway::lint
