// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/output_file.hpp"
#include "simulator/replay.hpp"

namespace fairway::cli::simulate {

/// A row for each job that ran, in order of submission.
void write_jobs(OutputFile& file, const Trace& trace, const simulator::Replay& replay);

}  // namespace fairway::cli::simulate
