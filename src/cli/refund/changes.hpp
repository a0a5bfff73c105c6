// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/charges/selection.hpp"
#include "cli/refund/plugin.hpp"
#include "cli/refund/report.hpp"

namespace fairway::cli {

/// What a refund and an undo have in common.
struct ChangeOrder {
    const RunSource& source;
    const Snapshot& snapshot;
    /// Null for a dry run that has to do without the plugin.
    const PluginLine* plugin = nullptr;
    std::string reason;
    bool is_dry_run = false;
};

/// Brings the refund of each of the selected runs up to `fraction`, and notes that in slurmdbd.
/// `records` are all of their jobs'.
[[nodiscard]] ChangeReport refund_runs(const ChangeOrder& order,
                                       const std::vector<RunRecord>& records,
                                       const charges::Selection& selection, double fraction);

/// Takes back a recount or a refund; of a refund only `jobs`, unless there are none.
[[nodiscard]] ChangeReport undo_change(const ChangeOrder& order, std::uint32_t number,
                                       const std::vector<charges::RunName>& jobs);

}  // namespace fairway::cli
