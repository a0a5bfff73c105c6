// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "analysis/charges/pricer.hpp"
#include "sources/runs/runs.hpp"

namespace CLI {
class App;
}

// What `usage`, `refund` and `recount` all begin with.

namespace fairway::cli {

/// `add_source`, and `--sacct`.
void add_run_source(CLI::App& app, RunSource& source);

/// StateSaveLocation, if this host has that of the live cluster; else empty.
[[nodiscard]] std::string local_state_folder(const RunSource& source, const Snapshot& snapshot);

/// The plugin's record of changes; null unless the caller can read it on this host. Throws if it is
/// damaged.
[[nodiscard]] std::shared_ptr<const state::ChangeLog> find_change_log(const RunSource& source,
                                                                      const Snapshot& snapshot);

/// The value of an option such as `--since`. Throws `UsageError`.
[[nodiscard]] Time past_time(std::string_view option, const std::string& text, Time now);

/// With all that the caller can find out about the past. `snapshot` must outlive it.
[[nodiscard]] charges::Pricer make_pricer(const RunSource& source, const Snapshot& snapshot);

}  // namespace fairway::cli
