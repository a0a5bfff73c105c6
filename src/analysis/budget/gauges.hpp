// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "report/gauges.hpp"

namespace fairway::budget {

/// Adds the series of every budget that `gauges` may tell of.
void measure_budgets(const Snapshot& snapshot, Gauges& gauges);

}  // namespace fairway::budget
