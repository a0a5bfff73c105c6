// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"

// A refund is noted in the job's SystemComment, where its owner can read it:
//
//     fairway-refund-1:1738587608=100%,1738590000=50%
//
// The 1 is the version. sacctmgr reaches only a job's last record, so a note names each run by its
// start.

namespace fairway::runs {

/// By a run's start, the part of it that was refunded: 0 to 1.
using RefundNote = std::map<Time, double>;

/// Empty if the comment has none that can be read.
[[nodiscard]] RefundNote refund_note_in(std::string_view comment);

/// The comment with `note` in place of any earlier one. Unset if sacctmgr would change the rest of
/// it, as it does capitals and quotes.
[[nodiscard]] std::optional<std::string> with_refund_note(std::string_view comment,
                                                          const RefundNote& note);

}  // namespace fairway::runs
