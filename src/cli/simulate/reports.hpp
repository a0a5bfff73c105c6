// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>

#include "base/output_file.hpp"
#include "simulator/replay.hpp"
#include "sweep/results.hpp"

namespace fairway::cli::simulate {

/// Tables for a terminal, with `top` accounts and users in each; 0 means all.
[[nodiscard]] std::string text_report(const sweep::Results& results, std::size_t top);

/// One page that holds its data and scripts, and loads nothing.
[[nodiscard]] std::string html_report(const sweep::Results& results);

/// A row for each job that ran, in order of submission.
void write_jobs(OutputFile& file, const Trace& trace, const simulator::Replay& replay);

}  // namespace fairway::cli::simulate
