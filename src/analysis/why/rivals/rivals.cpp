// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/rivals/rivals.hpp"

#include <unordered_set>
#include <utility>

namespace fairway::why {

Rivals::Rivals(const Inquiry& inquiry) : inquiry_(inquiry) {}

JobsAhead Rivals::ahead_of(const QueueEntry& entry) {
    const auto whole_id = [](const JobRecord& job) {
        return job.het_id != 0 ? job.het_id : job.job.id;
    };
    JobsAhead ahead;
    std::unordered_set<std::uint32_t> met{whole_id(*entry.job)};
    for (const QueueEntry& other : inquiry_.queue.entries().first(entry.position - 1)) {
        if (!inquiry_.queue.compete(entry, other) ||
            inquiry_.finder.is_stuck(*other.job, *other.placement))
            continue;
        if (met.insert(whole_id(*other.job)).second) ahead.entries.push_back(&other);
    }
    return ahead;
}

std::uint32_t Rivals::position_of(const QueueEntry& entry) {
    if (entry.position == 0 || inquiry_.finder.is_stuck(*entry.job, *entry.placement)) return 0;
    return static_cast<std::uint32_t>(ahead_of(entry).entries.size() + 1);
}

}  // namespace fairway::why
