// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "analysis/charges/assumptions.hpp"
#include "model/run_record.hpp"
#include "model/snapshot.hpp"
#include "state/changes/change_log.hpp"
#include "state/changes/request.hpp"

namespace fairway::cli {

/// A refund or an undo that was made, or tried.
struct ChangeReport {
    state::Change change;
    bool is_dry_run = false;
    /// The plugin's, which names the TRES of postings. It is empty in an estimate.
    std::vector<state::NamedId> tres;
    std::map<RunKey, charges::Assumptions> assumed;
    std::vector<std::string> notes;
    /// What went wrong after the change was made.
    std::vector<std::string> warnings;
};

/// Such as "+1,200", "-35" or "0".
[[nodiscard]] std::string with_sign(Usage usage);

void print_change(const ChangeReport& report, const Snapshot& snapshot, bool as_json);

/// Every change, or with `shows` only those that have such runs, each with them.
void print_changes(const state::ChangeLog& log, const Snapshot& snapshot,
                   const std::function<bool(const state::EndedRun&)>& shows, bool as_json);

}  // namespace fairway::cli
