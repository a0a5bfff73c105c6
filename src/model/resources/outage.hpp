// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "base/units.hpp"

namespace fairway {

/// A time during which a node takes no job.
struct Outage {
    std::string node;
    Time start = no_time;
    /// `no_time` if it has not ended.
    Time end = no_time;
    /// The node was drained, so its jobs ran on.
    bool drained = false;
};

}  // namespace fairway
