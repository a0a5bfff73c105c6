// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/when/outlook.hpp"

namespace fairway::cli {

/// One job of the queue, in sentences.
void print_start(const when::Estimator& estimator, const when::Row& row, bool json);

/// Several, as a table. `if_none` is the sentence for an empty one.
void print_starts(const when::Estimator& estimator, const std::vector<when::Row>& rows,
                  const std::string& if_none, bool json);

void print_outlook(const when::Estimator& estimator, const when::Outlook& outlook, bool json);

}  // namespace fairway::cli
