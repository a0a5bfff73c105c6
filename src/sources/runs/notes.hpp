// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/run_record.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// The part of a run that stands refunded; unset if the plugin's record does not know the run.
using RefundedPart = std::function<std::optional<double>(const RunRecord& run)>;

/// Makes the notes in slurmdbd agree with `refunded`, for the jobs of `runs`. `records` are all
/// that `read_job_records` gives of those. Returns a sentence for each kind of failure.
[[nodiscard]] std::vector<std::string> write_refund_notes(const Snapshot& snapshot,
                                                          const std::vector<RunRecord>& records,
                                                          const std::vector<RunKey>& runs,
                                                          const RefundedPart& refunded);

}  // namespace fairway
