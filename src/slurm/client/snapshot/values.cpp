// SPDX-License-Identifier: GPL-2.0-or-later
#include <pwd.h>

#include "slurm/client/snapshot/parts.hpp"
#include "slurm/compat/slurm.hpp"

namespace fairway::client {

MemoryRequest memory_request(std::uint64_t stored) {
    const std::uint64_t mb = stored & ~MEM_PER_CPU;
    return {mb, mb != 0 && mb != stored ? MemoryPer::cpu : MemoryPer::node};
}

Seconds from_minutes(std::uint32_t minutes) {
    return std::chrono::minutes{minutes == NO_VAL ? 0 : minutes};
}

std::string user_name(std::uint32_t user_id) {
    const passwd* const entry = getpwuid(user_id);
    return entry != nullptr ? entry->pw_name : std::to_string(user_id);
}

}  // namespace fairway::client
