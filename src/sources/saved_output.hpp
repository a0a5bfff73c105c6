// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

#include "model/snapshot.hpp"

namespace fairway {

/// How the sentence in `unseen` begins, if the figures do not tell the algorithm.
inline constexpr std::string_view settings_are_assumed =
    "The file has no FairShare above 0; without --config, ";

/// Works out from `snapshot.reported` what saved sshare output does not say: the algorithm, the
/// dampening factor, the usage of implied accounts, and whether the tree is really whole.
void infer_from_figures(Snapshot& snapshot);

}  // namespace fairway
