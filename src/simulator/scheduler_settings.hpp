// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/origins.hpp"
#include "simulator/scenario.hpp"

namespace fairway::simulator {

struct ParsedScheduler {
    SchedulerSettings settings;
    /// Each setting that could change a schedule and that a replay ignores, as `Key=Value`.
    std::vector<std::string> not_modelled;
};

/// Reads slurm.conf's cluster-wide settings, of which the last of each key counts.
/// Throws `InputError` for a value that Slurm would not use either.
[[nodiscard]] ParsedScheduler parse_scheduler(const std::vector<Written>& settings);

/// The same for the settings that a snapshot has. A value that Slurm would not use leaves the
/// default in place, and is among `settings_left_out`.
[[nodiscard]] SchedulerSettings scheduler_of(const Snapshot& site);
[[nodiscard]] std::vector<std::string> settings_left_out(const Snapshot& site);

/// The entries of SchedulerParameters that a replay obeys.
[[nodiscard]] std::vector<std::string> modelled_scheduler_parameters();

/// Whether such an entry takes no value.
[[nodiscard]] bool is_scheduler_switch(std::string_view name);

/// Whether a key of slurm.conf is about addresses, paths, logging and the like.
[[nodiscard]] bool is_plumbing(std::string_view key);

/// The cluster-wide settings that a replay obeys.
[[nodiscard]] std::vector<std::string> modelled_settings();

/// Whether `word` is one of `words`, which stand between spaces; `*` ends a prefix.
[[nodiscard]] bool among(std::string_view word, std::string_view words);

/// Whether a setting with this lower-case value does nothing.
[[nodiscard]] bool is_switched_off(std::string_view value);

/// "Key=value" for a setting that a replay ignores. Its value may be a credential or a command
/// line, so it is shown only if it is plain words, paths and numbers.
[[nodiscard]] std::string named_setting(std::string_view key, std::string_view value);

}  // namespace fairway::simulator
