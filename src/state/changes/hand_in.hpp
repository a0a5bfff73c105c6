// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "state/changes/request.hpp"

namespace fairway::state {

/// Leaves a request in StateSaveLocation, and waits for the plugin's answer.
///
/// It withdraws a request that is not taken within `patience`, or on SIGINT, SIGTERM or SIGHUP. The
/// plugin also passes over one whose command has died. Every failure, such as a folder that is
/// missing or closed to the caller, comes back as an answer with the cause and the cure.
[[nodiscard]] Answer hand_in(const std::string& folder, ChangeRequest request,
                             Seconds patience = Seconds{30});

}  // namespace fairway::state
