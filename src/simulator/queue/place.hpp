// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "rules/precedence.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// A place in the queue, with copies of what the schedulers read of nearly every job.
struct QueuePlace {
    std::uint32_t tier = 0;
    std::uint32_t priority = 0;
    Index row = 0;
    /// Its position in `SchedulerState::jobs`. No two places have the same.
    Index slot = no_index;
    Index request = 0;
    Tick length = 0;
    /// Rows are in the order of submission, so it may be 0 for all jobs if none is requeued.
    Tick submitted = 0;
    bool expedited = false;
    bool reserved = false;

    [[nodiscard]] SortKey key() const {
        return {.expedited = expedited,
                .reserved = reserved,
                .tier = tier,
                .priority = priority,
                .submit = Time{Seconds{submitted}},
                .number = row};
    }

    /// No two tie, so that the order is the same however it is worked out.
    friend bool operator<(const QueuePlace& left, const QueuePlace& right) {
        const Precedence precedence = plain_precedence(left.key(), right.key());
        if (precedence.decider != Decider::job_id || left.row != right.row)
            return precedence.first_leads;
        return left.request != right.request ? left.request < right.request
                                             : left.slot < right.slot;
    }
};

/// Which later places a walk has no use for, after one that it has read.
enum class Kin : std::uint8_t {
    /// Those in its partition.
    partition,
    /// Those with its user, association, partition and QOS.
    owner,
    /// Those of that owner that a limit of an association or QOS stops now.
    limited,
};

}  // namespace fairway::simulator
