// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/metrics/gauges.hpp"

namespace fairway::metrics {

/// Adds the gauges of the cluster's own policy. Throws `InputError` for a broken fairway.conf.
void add_policy(const Snapshot& snapshot, const Standings& standings, bool users,
                const PrivateData& hidden, Gauges& gauges);

}  // namespace fairway::metrics
