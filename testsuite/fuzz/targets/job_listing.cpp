// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/commands/job_listing.hpp"

#include <fmt/format.h>

#include "formats/command_output/fields.hpp"
#include "target.hpp"

// The bytes are the name and the comment of three users' jobs, in what squeue and scontrol print.
FUZZ_TARGET(job_listing) {
    constexpr std::string_view mark = "~5f0c9a71d3e846";
    if (bytes.find(mark) != std::string_view::npos) return;
    std::string squeue;
    std::string scontrol = "last_update_time=1";
    for (int id = 1; id <= 3; ++id) {
        squeue += fmt::format("{0}{1}{0}{1}{0}{1}{0}{1}{2}{1}", id, mark, bytes);
        for (std::size_t at = 5; at < commands::job_column_names.size(); ++at) squeue += mark;
        squeue += '\n';
        scontrol += fmt::format(
            "\nJobId={0} JobName={2}\n   UserId=ana({0}) GroupId=ana({0})\n   JobState=PENDING"
            "\n   SubmitTime={0}{1}\n   OverSubscribe=OK\n   Comment={2}\n",
            id, mark, bytes);
    }
    const commands::JobRows rows = commands::job_rows(squeue, mark);
    std::uint32_t id = 0;
    for (const commands::ShownJob& job : commands::shown_jobs(scontrol, mark, rows)) {
        require(job.row == &rows.at(++id), "each record is paired with its own row");
        require((*job.row)[commands::JobColumn::name] == bytes, "a name is kept as it is");
        require(command_output::Fields{job.body}["JobState"] == "PENDING", "text sets no field");
    }
    require(id == 3, "no job is lost or added");
}
