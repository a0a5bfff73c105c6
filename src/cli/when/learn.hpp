// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "sources/source.hpp"

namespace fairway::cli {

/// `when --learn`. With no `trace` it asks sacct, of the cluster that `source` names. With no `out`
/// it writes where `when` looks for that cluster's model. Returns the exit status.
int learn_waits(const std::string& trace, const std::string& out, const Source& source, bool json);

/// `when --backtest`. `jobs_out` may be empty. Returns the exit status.
int backtest_waits(const std::string& trace, const std::string& jobs_out, const Source& source,
                   bool json);

}  // namespace fairway::cli
