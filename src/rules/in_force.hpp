// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "model/site_view.hpp"

namespace fairway {

/// False only if the site is known to have no slurmdbd.
[[nodiscard]] bool has_database(const SiteView& site);

/// Whether PriorityType is priority/basic, which orders jobs by submission alone.
[[nodiscard]] bool runs_basic(const SiteView& site);

/// The weights that count: age and fair share do not without slurmdbd.
[[nodiscard]] Weights weights_in_force(const SiteView& site);

/// The number of ranks under Fair Tree; 0 if it is not known.
[[nodiscard]] std::uint32_t ranked_users(const SiteView& site);

}  // namespace fairway
