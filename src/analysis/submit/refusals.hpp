// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"
#include "model/submission.hpp"

namespace fairway::submit {

/// Why slurmctld would refuse the job when it is submitted, as clauses. These are the causes that
/// no job in the queue can have. `record` is the job in one partition and QOS.
[[nodiscard]] std::vector<std::string> refusals_of(const Snapshot& snapshot, const Submission& job,
                                                   const JobRecord& record);

}  // namespace fairway::submit
