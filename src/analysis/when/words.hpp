// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

#include "analysis/when/start.hpp"

namespace fairway::when {

/// "2027-01-15 08:00", in this host's time zone.
[[nodiscard]] std::string clock_time(Time time);

/// "20 minutes", or "199 hours (8 days 7 hours)".
[[nodiscard]] std::string roughly(Seconds span);

/// What follows a job's name: "will likely start at 2027-01-15 08:00, in 5 hours, and 9 times in 10
/// by 2027-01-15 21:00", or "has no start time: it is held".
[[nodiscard]] std::string start_predicate(const Start& start, Time now);

/// Where the time comes from, and why it has no bound; empty if there is no time.
[[nodiscard]] std::string basis_sentence(const Start& start, Time now);

/// What the job waits for last in the plan; empty if nothing.
[[nodiscard]] std::string cause_sentence(const JobRecord& job, const Start& start);

/// For JSON and tables: "plan", "learned" or "slurm".
[[nodiscard]] std::string_view name_of(Basis basis);

}  // namespace fairway::when
