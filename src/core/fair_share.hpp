// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/settings.hpp"
#include "model/share_tree.hpp"
#include "model/standing.hpp"

namespace fairway {

/// Every association's figures under the algorithm that `settings` choose.
[[nodiscard]] Standings fair_share(const ShareTree& tree, const Settings& settings);

}  // namespace fairway
