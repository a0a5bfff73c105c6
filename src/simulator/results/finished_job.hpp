// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "simulator/tick.hpp"

namespace fairway::simulator {

/// A job that ran, as the summary needs it.
struct FinishedJob {
    BillingRate billing = 0;
    Index association = no_index;
    std::uint32_t cpus = 0;
    Tick arrival = 0;
    Tick start = 0;
    Tick end = 0;
};

}  // namespace fairway::simulator
