// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/forecast/forecast.hpp"

namespace fairway::forecast {

/// To three digits or to the unit, whichever says more.
[[nodiscard]] std::string amount_in_words(double amount);

/// These three give `Course::meaning`.
[[nodiscard]] std::string stopping_in_words(BillingRate running);
[[nodiscard]] std::string going_in_words(BillingRate running, BillingRate average);
[[nodiscard]] std::string shares_in_words(const Snapshot& snapshot, const Question& question);

[[nodiscard]] std::string verdict_in_words(const Question& question, const Forecast& forecast);

[[nodiscard]] std::vector<std::string> assumptions_in_words(const Snapshot& snapshot,
                                                            const Question& question,
                                                            const FutureUsage& future,
                                                            const Forecast& forecast);

[[nodiscard]] std::string bill_in_words(const Bill& bill);

}  // namespace fairway::forecast
