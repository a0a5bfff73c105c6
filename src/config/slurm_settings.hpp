// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/policy_tables.hpp"
#include "model/settings.hpp"

namespace fairway {

struct BadSetting {
    /// Its position among the assignments that were given.
    std::size_t position = 0;
    /// "Key: cause; cure".
    std::string message;
};

struct ParsedSettings {
    Settings settings;
    /// The values that Slurm would refuse; each leaves its default in place.
    std::vector<BadSetting> errors;
};

/// The keys that `Settings` holds, as Slurm's manual spells them.
[[nodiscard]] std::vector<std::string> priority_setting_names();

/// The `Priority…` settings among `config`: the last of each counts, and an empty one does not.
/// They are as written, whatever PriorityType and the accounting storage make of them. A TRES that
/// has a weight and is not in `tres` is added to it.
[[nodiscard]] ParsedSettings parse_settings(const std::vector<Assignment>& config,
                                            std::vector<std::string>& tres, PolicyNames policies);

/// Slurm's built-in TRES, then those of AccountingStorageTRES. Throws `std::invalid_argument` past
/// `most_tres`.
[[nodiscard]] std::vector<std::string> tracked_tres(std::string_view accounting_storage_tres);

/// The word that PriorityUsageResetPeriod takes, in lower case.
[[nodiscard]] std::string_view name_of(ResetPeriod period);

}  // namespace fairway
