// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/share_listing.hpp"
#include "model/snapshot.hpp"

namespace fairway::cli::share {

/// Lists a snapshot as its controller would, with the figures that it lacks worked out where they
/// can be. Names are made `printable`, since the file may be anybody's.
void list_saved(const Snapshot& snapshot, const ShareQuery& query, ShareSink& sink);

}  // namespace fairway::cli::share
