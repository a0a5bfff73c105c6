// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/policy_tables.hpp"

// policy=toy: a job's priority is 1 plus its CPUs times `PointsPerCPU=` of fairway.conf.

namespace fairway::toy {

struct ToyRules {
    double points_per_cpu = 1;
    std::size_t line = 0;
};

/// Throws `InputError`.
[[nodiscard]] ToyRules parse_rules(const PolicyTables& tables);

}  // namespace fairway::toy
