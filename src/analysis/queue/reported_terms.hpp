// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "core/factors.hpp"
#include "model/job_record.hpp"

namespace fairway {

[[nodiscard]] Terms as_terms(const ReportedTerms& reported, const Job& job);

/// The controller names one priority a job. This sets those in its other partitions and QOS, from
/// their terms and, if the policy `adds_factors`, the job's site factor and nice value.
void set_placement_priorities(JobRecord& job, bool adds_factors);

}  // namespace fairway
