// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/snapshot.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fairway {

std::string_view Snapshot::setting(std::string_view key) const {
    for (const Assignment& entry : config) {
        if (equal_ignoring_case(entry.key, key)) return entry.value;
    }
    return {};
}

bool Snapshot::knows(std::string_view key) const {
    const auto is_it = [&](const Assignment& line) { return equal_ignoring_case(line.key, key); };
    return has_settings && (whole_config || std::ranges::any_of(config, is_it));
}

std::string Snapshot::command(std::string_view name) const {
    return "fairway " + std::string{name} + (chosen_cluster.empty() ? "" : " -M " + chosen_cluster);
}

}  // namespace fairway
