// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "formats/trace/line_reader.hpp"
#include "formats/trace/sacct_time.hpp"
#include "model/run_record.hpp"

namespace fairway::runs {

/// sacct's names for what a `RunRecord` has. The first `price_columns` are enough to price it.
inline constexpr auto run_columns =
    std::to_array<std::string_view>({"JobIDRaw", "AssocID", "Account", "Partition", "QOS", "Submit",
                                     "Start", "End", "State", "AllocTRES", "SystemComment", "JobID",
                                     "User", "UID", "GID", "Timelimit", "NodeList", "JobName"});
inline constexpr std::size_t price_columns = 11;

/// Makes records of cells.
class RunParser {
public:
    /// `cells` are in the order of `run_columns`, and may end early. Throws
    /// `command_output::Unreadable`.
    [[nodiscard]] RunRecord parse(std::span<const std::string_view> cells);

private:
    trace::LocalClock clock_;
};

/// Calls `use` for each job's record in saved `sacct -P` output, also for those that never started.
/// Steps are left out, and so are other clusters than `cluster`, unless that is empty. Times
/// without a zone are local. Throws `InputError`.
void parse_runs(trace::ByteSource source, const std::string& file, std::string_view cluster,
                const std::function<void(RunRecord)>& use);

}  // namespace fairway::runs
