// SPDX-License-Identifier: GPL-2.0-or-later
#include <pwd.h>

#include <algorithm>

#include "base/size.hpp"
#include "base/text.hpp"
#include "slurm/client/snapshot/parts.hpp"
#include "slurm/compat/slurm.hpp"

namespace fairway::client {

std::vector<std::uint64_t> tres_counts(std::string_view text,
                                       const std::vector<std::string>& tres) {
    std::vector<std::uint64_t> counts(tres.size());
    for (const std::string_view entry : split(text, ',')) {
        const std::size_t equals = entry.rfind('=');
        const auto name = std::find(tres.begin(), tres.end(), entry.substr(0, equals));
        if (name == tres.end() || equals == std::string_view::npos) continue;
        counts[static_cast<std::size_t>(name - tres.begin())] =
            parse_size(entry.substr(equals + 1), tres_base_unit(*name)).value_or(0);
    }
    return counts;
}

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
