// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/input_error.hpp"
#include "base/text_file.hpp"
#include "cli/command.hpp"
#include "cli/why/report.hpp"

namespace fairway::cli {

Snapshot load_with_jobs(const Source& source) {
    // Magnetic reservations change the order.
    Snapshot snapshot = load_snapshot(source, {.jobs = true, .resources = true});
    if (snapshot.has_jobs) return snapshot;
    throw InputError(input_name(source.from), 0,
                     "has no jobs; 'fairway snapshot' saves a cluster with its queue");
}

JobName typed_job_name(const std::string& typed) {
    if (const auto name = JobName::parse(typed)) return *name;
    throw UsageError("'" + typed +
                     "' is no job id such as 12, 12_3 or 12+1; a user's name goes after --user");
}

const std::string& caller_of(const Snapshot& snapshot) {
    if (!snapshot.caller.empty()) return snapshot.caller;
    throw UsageError("the file does not say who you are; give --user NAME");
}

}  // namespace fairway::cli
