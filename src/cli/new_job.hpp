// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "formats/sbatch/submission.hpp"
#include "sources/source.hpp"

// What the subcommands that take sbatch's options have in common.

namespace fairway::cli {

/// The job of a command line and its script, whose `--clusters` becomes that of `source`. This
/// shell's variables count only if it `is_own`, and is for the live cluster.
[[nodiscard]] Submission read_job(const sbatch::CommandLine& line, bool is_own, Source& source);

/// Who took the snapshot, or else who runs the program.
[[nodiscard]] std::string submitter_of(const Snapshot& snapshot);

}  // namespace fairway::cli
