// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "base/units.hpp"

namespace fairway {

/// The scheduler's tests, in the order in which it applies them.
enum class Decider : std::uint8_t {
    expedited,
    preemption,
    reservation,
    tier,
    priority,
    submit_time,
    job_id,
};

struct Precedence {
    Decider decider = Decider::job_id;
    bool first_leads = true;
};

/// What a pending job is sorted by, in one partition and QOS.
struct SortKey {
    bool expedited = false;
    bool reserved = false;
    std::uint32_t tier = 0;
    std::uint32_t priority = 0;
    Time submit = no_time;
    /// The job's id, or its array's id and then its task.
    std::uint64_t number = 0;
};

/// Every test but preemption, which `QueueOrder` adds. Together these are a strict order.
[[nodiscard]] constexpr Precedence plain_precedence(const SortKey& a, const SortKey& b) {
    if (a.expedited != b.expedited) return {Decider::expedited, a.expedited};
    if (a.reserved != b.reserved) return {Decider::reservation, a.reserved};
    if (a.tier != b.tier) return {Decider::tier, a.tier > b.tier};
    if (a.priority != b.priority) return {Decider::priority, a.priority > b.priority};
    if (a.submit != b.submit) return {Decider::submit_time, a.submit < b.submit};
    return {Decider::job_id, a.number < b.number};
}

}  // namespace fairway
