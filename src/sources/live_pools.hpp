// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/client/module.hpp"

namespace fairway {

/// Puts the pools of a controller's settings in force, with the shares of the local fairway.conf.
/// Says in `unseen` if the controller may have others.
void complete_pools(const LiveReading& reading, Snapshot& snapshot);

}  // namespace fairway
