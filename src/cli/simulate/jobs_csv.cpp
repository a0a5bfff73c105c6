// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include "cli/simulate/reports.hpp"
#include "cli/terminal.hpp"

namespace fairway::cli::simulate {

void write_jobs(OutputFile& file, const Trace& trace, const simulator::Replay& replay) {
    std::vector<std::string> owners;
    owners.reserve(replay.cluster.names.size());
    for (const AssociationName& name : replay.cluster.names) {
        owners.push_back(csv_cell(name.user) + ',' + csv_cell(name.account));
    }
    file.write("job,user,account,submit,start,end\n");
    for (std::size_t at = 0; at < trace.jobs.size(); ++at) {
        const TraceJob& job = trace.jobs[at];
        const simulator::Outcome& outcome = replay.jobs[at];
        if (!outcome.ran()) continue;
        file.write(fmt::format("{},{},{},{},{}\n", csv_cell(job.id), owners[outcome.association],
                               to_epoch(job.submit), to_epoch(outcome.start()),
                               to_epoch(outcome.end())));
    }
    file.finish();
}

}  // namespace fairway::cli::simulate
