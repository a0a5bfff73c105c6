// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include "priorities/scoring.hpp"

namespace fairway::plugin {

/// What sprio asked for; a null member asks for all. Later releases filter in sprio itself.
struct SprioFilter {
    slurm::RawList* job_ids = nullptr;
    slurm::RawList* user_ids = nullptr;
    const char* partitions = nullptr;
};

/// The rows that `viewer` may see; null if there are none. Needs the locks `read_queue`, and
/// `read_qos` just where `slurm::locks_for_sprio`.
[[nodiscard]] slurm::OwnedList sprio_rows(const PriorityBasis& basis, const SprioFilter& filter,
                                          uid_t viewer);

}  // namespace fairway::plugin
