// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/snapshot.hpp"

namespace fairway {

/// Keeps of `config` only the settings that bear on a report, and takes any credential out of the
/// text that remains. The first release saved all settings, so a file needs this as a cluster does.
void drop_credentials(Snapshot& snapshot);

}  // namespace fairway
