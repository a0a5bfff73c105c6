// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "base/output_file.hpp"
#include "simulator/replay.hpp"
#include "sweep/inputs.hpp"
#include "sweep/results.hpp"
#include "sweep/sweep.hpp"

namespace fairway::sweep {

struct Experiment {
    Sweep sweep;
    Inputs inputs;
    /// `--jobs-out`, or empty.
    std::string jobs_out;
    /// Fills and finishes each such file.
    void (*write_jobs)(OutputFile&, const Trace&, const simulator::Replay&) = nullptr;
};

/// `path` if there is one run. Otherwise jobs.csv becomes jobs-1.csv, jobs-2.csv and so on.
[[nodiscard]] std::string jobs_path(const std::string& path, std::size_t number, std::size_t runs);

/// Throws, before any long replay, what a bad file or value in the sweep would throw.
void check_sweep(const Experiment& experiment);

/// Replays the runs `first`, `first + step` and so on, `threads` at a time; 0 means one for each
/// CPU that the process may use. The result does not depend on that number. Twice a second, the
/// calling thread tells `show_progress` what part is done.
[[nodiscard]] Results run_sweep(const Experiment& experiment, std::size_t first, std::size_t step,
                                unsigned threads, const std::function<void(double)>& show_progress);

}  // namespace fairway::sweep
