// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/settings.hpp"

namespace fairway {

struct ParsedParameters {
    Parameters parameters;
    /// One message for each entry that was ignored, naming it.
    std::vector<std::string> problems;
};

/// Reads `PriorityParameters`. It never fails: a bad entry leaves the default in place.
[[nodiscard]] ParsedParameters parse_parameters(std::string_view text, PolicyNames policies);

/// Its entry of `PriorityParameters`.
[[nodiscard]] std::string written_pool(const PoolSetting& pool);

/// As `refund=` takes them.
[[nodiscard]] std::vector<std::string> names_of(EndStates states);

}  // namespace fairway
