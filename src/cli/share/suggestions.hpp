// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>

#include "model/client/share_listing.hpp"

namespace fairway::cli::share {

using Lister = std::function<void(const ShareQuery&, ShareSink&)>;

/// Sends what `list` gives for `query` to `sink`. If a name of `typed` then has no row, and another
/// is spelt much like it, says so on standard error. Only that case asks for a second listing.
void list_with_suggestions(const Lister& list, const ShareQuery& query, const ShareQuery& typed,
                           ShareSink& sink);

}  // namespace fairway::cli::share
