// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <string>

#include "sources/runs/runs.hpp"
#include "state/changes/change_log.hpp"
#include "state/changes/request.hpp"

namespace fairway::cli {

/// `load_snapshot`, which gives up at once if slurmctld is down.
[[nodiscard]] Snapshot load_snapshot_quickly(const RunSource& source);

/// Why the caller cannot have usage changed, with the cure; empty if nothing is known to stop that.
[[nodiscard]] std::string hindrance_to_changes(const RunSource& source, const Snapshot& snapshot);

/// The way to the plugin. Every member throws `std::runtime_error` with a message for the user.
class PluginLine {
public:
    /// Throws if there is a hindrance, or slurmdbd does not answer.
    PluginLine(const RunSource& source, const Snapshot& snapshot);

    /// Its outcome is `done`. The request needs no `cluster`.
    [[nodiscard]] state::Answer ask(state::ChangeRequest request) const;
    [[nodiscard]] state::Reading read() const { return ask({.asks = state::Read{}}).reading; }
    [[nodiscard]] std::shared_ptr<const state::ChangeLog> log() const;

private:
    std::string cluster_;
    std::string folder_;
};

/// Throws `UsageError` if the options name saved files, which no change can go by.
void require_live(const RunSource& source, const std::string& instead);

}  // namespace fairway::cli
