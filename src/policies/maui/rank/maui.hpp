// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "engine/policy.hpp"

namespace fairway::maui {

/// Maui's priority formula, with the settings of rules.hpp. Throws `InputError`.
[[nodiscard]] std::unique_ptr<Policy> make_policy(const PolicyTables& tables);

}  // namespace fairway::maui
