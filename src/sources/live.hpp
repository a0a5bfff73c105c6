// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>

#include "model/client/module.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// Lists every association. It may throw `NoShareListing`.
using ListShares = std::function<void(ShareSink& sink)>;

/// Works out all that the controller's replies leave unsaid. It calls `list_shares` for sshare's
/// figures, if the cluster has any.
[[nodiscard]] Snapshot snapshot_of_controller(LiveReading reading, Wanted wanted,
                                              const ListShares& list_shares);

}  // namespace fairway
