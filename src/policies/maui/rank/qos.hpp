// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

#include "policies/maui/rank/rules.hpp"

namespace fairway::maui {

/// The entries that a job runs under.
using JobEntries = ByKind<const Credential*>;

/// The QOS entry that a job with this Slurm QOS asks for; `no_index` for none.
[[nodiscard]] Index requested_qos(const Rules& rules, std::string_view slurm_qos);

/// The QOS entry that a job gets: the one `requested` if its lists allow that, else its default.
/// The QOS in `entries` is not read.
[[nodiscard]] Index resolve_qos(const Rules& rules, const JobEntries& entries, Index requested);

}  // namespace fairway::maui
