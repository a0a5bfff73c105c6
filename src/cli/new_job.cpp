// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/new_job.hpp"

#include <unistd.h>

#include "base/usage_error.hpp"
#include "sources/host_names.hpp"

namespace fairway::cli {

Submission read_job(const sbatch::CommandLine& line, bool is_own, Source& source) {
    if (!line.script.empty() && line.script.front() == "-" && source.from == "-") {
        throw UsageError("only one of the script and --from can be standard input");
    }
    Submission job = sbatch::read_submission(line, is_own && source.from.empty());
    if (source.from.empty() && source.cluster.empty()) source.cluster = job.clusters;
    return job;
}

std::string submitter_of(const Snapshot& snapshot) {
    if (!snapshot.caller.empty()) return snapshot.caller;
    return name_of_user(getuid()).value_or(std::to_string(getuid()));
}

}  // namespace fairway::cli
