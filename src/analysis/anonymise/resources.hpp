// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/snapshot.hpp"
#include "report/aliases.hpp"

namespace fairway::anonymous {

/// Numbers the nodes, features, reservations and licences wherever they are named, in jobs too, and
/// drops what Slurm or an administrator wrote about them.
void rename_resources(Snapshot& snapshot, SiteAliases& names);

}  // namespace fairway::anonymous
