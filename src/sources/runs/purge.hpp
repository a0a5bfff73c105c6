// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>

#include "sources/runs/runs.hpp"

namespace fairway {

/// Records of jobs that slurmdbd has removed, or moved to its archive.
struct Purge {
    /// Those from this time on are whole.
    Time until = no_time;
    /// What shows it, as a clause.
    std::string sign;
};

/// Unset unless a purge reaches past `counts_from`. `oldest` is the earliest start that `read_runs`
/// gave of all jobs, when it told `coverage`. Throws as that does.
[[nodiscard]] std::optional<Purge> find_purge(const RunSource& source, const Snapshot& snapshot,
                                              const RunCoverage& coverage, Time counts_from,
                                              Time oldest);

}  // namespace fairway
