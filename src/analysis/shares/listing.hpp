// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/client/share_listing.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// How a name is to be shown, since a file may be anybody's.
using SpellName = std::string (*)(std::string_view);

/// Lists a snapshot as its controller would, with the figures that it lacks worked out where they
/// can be.
void list_shares(const Snapshot& snapshot, const ShareQuery& query, SpellName spell,
                 ShareSink& sink);

/// What the FairShare column holds for `row`.
[[nodiscard]] std::optional<double> shown_factor(const ShareRow& row, const ShareHeading& heading);

}  // namespace fairway
