// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/simulate/accounts.hpp"
#include "cli/simulate/results.hpp"
#include "cli/simulate/sweep.hpp"

namespace fairway::cli::simulate {

struct Experiment {
    Sweep sweep;
    Accounts accounts;
    Trace trace;
    /// `--jobs-out`, or empty.
    std::string jobs_out;
};

/// Throws, before any long replay, what a bad file or value in the sweep would throw.
void check_sweep(const Experiment& experiment);

/// Replays these positions of the sweep, `threads` at a time; 0 means one for each CPU that the
/// process may use. The result does not depend on that number.
[[nodiscard]] std::vector<RunResult> run_sweep(const Experiment& experiment,
                                               const std::vector<std::size_t>& positions,
                                               unsigned threads);

}  // namespace fairway::cli::simulate
