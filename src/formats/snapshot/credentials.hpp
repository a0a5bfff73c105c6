// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/snapshot.hpp"

namespace fairway {

/// Drops from `config` each setting that could hold a credential and that no report reads, and
/// takes any out of the text that remains. The first release saved all settings, so a file needs
/// this as a cluster does.
void drop_credentials(Snapshot& snapshot);

}  // namespace fairway
