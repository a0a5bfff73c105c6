// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's loader compares version numbers and nothing else, so a patched slurmctld loads a plugin
// that has other ideas of its records. Its allocator remembers their sizes.

#include <atomic>
#include <cstddef>

#include "slurm/compat/slurm.hpp"

namespace fairway::slurm {

/// Ends slurmctld, which then saves nothing, unless the sizes are equal.
[[gnu::cold, gnu::noinline]] inline void require_size(const char* kind, std::size_t in_slurmctld,
                                                      std::size_t in_headers) {
    if (in_slurmctld != in_headers) {
        fatal(
            "priority/fairway: the %s record has %zu bytes in this slurmctld, but %zu in the "
            "headers that Fairway was built with. Build Fairway from the source of this very "
            "Slurm, with its patches, or set PriorityType=priority/multifactor and take Fairway "
            "out of PluginDir",
            kind, in_slurmctld, in_headers);
    }
    log_var(LOG_LEVEL_VERBOSE, "priority/fairway: the %s record has %zu bytes, as expected", kind,
            in_headers);
}

template <typename Record>
inline std::atomic<bool> is_size_checked = false;

/// Checks the first record of its type that it is given. `record` may be null, but must not be a
/// copy on the stack or a part of something larger.
template <typename Record>
void check_size(const char* kind, const Record* record) {
    if (is_size_checked<Record>.load(std::memory_order_relaxed) || record == nullptr) return;
    require_size(kind, xsize(const_cast<Record*>(record)), sizeof(Record));
    is_size_checked<Record> = true;
}

}  // namespace fairway::slurm
