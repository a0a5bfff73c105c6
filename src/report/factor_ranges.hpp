// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/site_view.hpp"

namespace fairway {

/// The most points that one factor can give.
struct FactorRange {
    /// Lower case, such as "fair share" or "tres gres/gpu".
    std::string name;
    /// The setting that holds its weight.
    std::string_view key;
    double weight = 0;
    /// The weight, unless a NO_NORMAL flag multiplies it by a raw priority or count.
    double points = 0;
};

/// Of the factors that have a weight.
[[nodiscard]] std::vector<FactorRange> factor_ranges(const SiteView& site);

/// The points of all ranges, added up.
[[nodiscard]] double total_points(const std::vector<FactorRange>& ranges);

}  // namespace fairway
