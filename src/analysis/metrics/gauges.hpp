// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "report/gauges.hpp"

namespace fairway::metrics {

/// Without `users`, no series names a user, and jobs are counted by account. No series tells what
/// is `hidden`.
[[nodiscard]] Gauges gather(const Snapshot& snapshot, bool users, const PrivateData& hidden);

}  // namespace fairway::metrics
