// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "state/changes/change_log.hpp"
#include "state/changes/correction.hpp"
#include "state/recovery.hpp"

namespace fairway::state {

/// A start, with the record of changes taken into account.
struct Resumption {
    Recovery recovery;
    /// The recorded changes that the recovered usage lacks.
    Correction correction;
    /// The journal's stretches that have ended, which the file of prices may lack.
    std::vector<Stretch> ended;
    /// Some of them may have been refunded already.
    std::vector<Stretch> refunds_due;
};

/// Plans the recovery, and adds to `log` what the files show to have happened meanwhile.
[[nodiscard]] Resumption resume(Found found, ChangeLog& log, const Present& present, Time now);

}  // namespace fairway::state
