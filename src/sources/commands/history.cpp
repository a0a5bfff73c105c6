// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/commands/history.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "base/text.hpp"
#include "formats/command_output/fields.hpp"
#include "formats/trace/trace_file.hpp"
#include "sources/commands/database.hpp"
#include "sources/commands/process.hpp"

namespace fairway::commands {
namespace {

/// None of these is text that a user wrote. Eligible must be first.
constexpr std::string_view history_columns =
    "Eligible,JobID,User,Account,Partition,QOS,Submit,Start,End,State,Timelimit,ReqTRES,AllocTRES";

/// The jobs that were eligible or ran at some time between the two.
std::string rows_between(const std::string& cluster, Time from, Time until) {
    return output_of(
        {"sacct",
         {"--allusers", "--allocations", "--duplicates", "--noheader", "--parsable2",
          fmt::format("--format={}", history_columns), time_option("starttime", from),
          time_option("endtime", until), cluster.empty() ? "--local" : "--clusters=" + cluster},
         {"TZ=UTC0", "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0"}});
}

}  // namespace

Trace read_history(const Snapshot& live) {
    constexpr int most_weeks = 26;
    constexpr std::size_t enough_rows = 1'000'000;
    if (read_database_settings(live).hides_jobs) {
        throw std::runtime_error(
            "slurmdbd's PrivateData hides other people's jobs from you, so the history would "
            "mislead. Run this as root, SlurmUser or an operator");
    }

    // A week at a time, so that slurmdbd has no huge reply to build, and each call ends in time.
    std::string text = fmt::format("{}\n", fmt::join(split(history_columns, ','), "|"));
    std::string from_earlier;
    std::size_t rows = 0;
    Time until = live.taken + Seconds{1};
    for (int week = 0; week < most_weeks && rows < enough_rows; ++week) {
        const Time from = until - std::chrono::weeks{1};
        const std::string reply = rows_between(live.chosen_cluster, from, until);
        from_earlier.clear();
        for (const std::string_view row : words_of(reply, "\n")) {
            // The week in which it became eligible lists it again.
            const auto eligible = parse_number<std::int64_t>(row.substr(0, row.find('|')));
            (eligible >= to_epoch(from) ? text : from_earlier).append(row) += '\n';
            ++rows;
        }
        until = from;
    }
    text += from_earlier;

    std::string_view unread = text;
    const auto source = [&](char* buffer, std::size_t size) {
        const std::size_t count = unread.copy(buffer, size);
        unread.remove_prefix(count);
        return count;
    };
    Trace trace = parse_trace(source, "sacct's output", {}, Unfinished::keep);
    trace.cluster = live.cluster.name;
    return trace;
}

}  // namespace fairway::commands
