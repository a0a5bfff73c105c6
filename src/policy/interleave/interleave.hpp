// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"

namespace fairway::interleave {

[[nodiscard]] std::unique_ptr<Policy> make_policy();

}  // namespace fairway::interleave
