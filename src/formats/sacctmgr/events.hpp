// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/resources/outage.hpp"

namespace fairway::sacctmgr {

struct Events {
    /// In the order of the list. None ends before it starts.
    std::vector<Outage> outages;
    /// What was left out or assumed, as sentences.
    std::vector<std::string> notes;
};

/// Reads the clean text of `sacctmgr show events`; see `Table`. Throws `InputError`.
[[nodiscard]] Events parse_events(std::string_view text, const std::string& file,
                                  std::span<const std::string> clusters);

}  // namespace fairway::sacctmgr
