// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>

#include "base/output_file.hpp"
#include "simulator/replay.hpp"

namespace fairway::cli::simulate {

/// `path` if there is one run. Otherwise jobs.csv becomes jobs-1.csv, jobs-2.csv and so on.
[[nodiscard]] std::string jobs_path(const std::string& path, std::size_t number, std::size_t runs);

/// A row for each job that ran, in order of submission.
void write_jobs(OutputFile& file, const Trace& trace, const simulator::Replay& replay);

}  // namespace fairway::cli::simulate
