// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/snapshot.hpp"

namespace fairway {

/// Works out from `snapshot.reported` what saved sshare output does not say: the algorithm, the
/// dampening factor, the usage of implied accounts, and whether the tree is really whole.
void infer_from_figures(Snapshot& snapshot);

}  // namespace fairway
