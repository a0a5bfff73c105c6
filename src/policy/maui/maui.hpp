// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"

namespace fairway::maui {

[[nodiscard]] std::unique_ptr<Policy> make_policy(const PolicyTables& tables);

}  // namespace fairway::maui
