// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "priorities/basis.hpp"
#include "slurm/compat/controller.hpp"

namespace fairway::plugin {

/// Where the decay thread leaves the basis of priorities, and slurmctld's threads score jobs
/// between cycles.
class Placer {
public:
    /// Null withdraws it.
    void publish(std::shared_ptr<const PriorityBasis> basis);
    [[nodiscard]] std::shared_ptr<const PriorityBasis> basis() const;

    /// The priority of a new or changed job; the lowest without a basis. Needs the job write lock.
    [[nodiscard]] std::uint32_t place(job_record_t& job);

    /// Set when a job is placed or ends, and cleared by the next cycle.
    std::atomic<bool> queue_changed = false;

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const PriorityBasis> basis_;
};

}  // namespace fairway::plugin
