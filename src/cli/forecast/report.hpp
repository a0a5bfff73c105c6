// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/forecast/forecast.hpp"

namespace fairway::cli {

/// All that `fairway forecast` prints. With no tree to forecast, it has only bills.
struct ForecastReport {
    AssociationName who;
    /// The pool's name, and " in pool NAME"; empty at a site without pools.
    std::string pool;
    std::string in_pool;
    std::optional<forecast::Forecast> forecast;
    /// As in `forecast::Subject`.
    std::vector<forecast::Bill> bills;
    std::vector<budget::Budget> budgets;
    std::vector<std::string> notes;
};

void print_forecast(const Snapshot& snapshot, const ForecastReport& report);
void print_forecast_json(const Snapshot& snapshot, const ForecastReport& report);

}  // namespace fairway::cli
