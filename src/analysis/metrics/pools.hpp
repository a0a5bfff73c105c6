// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/snapshot.hpp"
#include "report/gauges.hpp"

namespace fairway::metrics {

/// Each pool's partitions, and its associations' usage, shares and figures.
void add_pools(const Snapshot& snapshot, Gauges& gauges);

}  // namespace fairway::metrics
