// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/snapshot.hpp"

#include "base/text.hpp"

namespace fairway {

std::string_view Snapshot::setting(std::string_view key) const {
    for (const Assignment& entry : config) {
        if (equal_ignoring_case(entry.key, key)) return entry.value;
    }
    return {};
}

}  // namespace fairway
