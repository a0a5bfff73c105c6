// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.hpp"

namespace fairway::why {

/// Such as "53,867" or "15.63": halves round up, and thousands have commas.
[[nodiscard]] std::string grouped(double number, int decimals = 0);

/// Priority points for a sentence: whole from 10 up, else with up to two decimals.
[[nodiscard]] std::string points_in_words(double points);

/// "1 job", "1,200 jobs".
[[nodiscard]] std::string counted(double count, std::string_view noun);

/// A part of a whole: "95%", "0.87%".
[[nodiscard]] std::string percent(double part);

/// "a", "a and b", "a, b and c".
[[nodiscard]] std::string listed(const std::vector<std::string>& items);

/// "lab1", "ana in lab1", or "ana in lab1 (partition gpu)".
[[nodiscard]] std::string association_label(const Cluster& cluster, Index association);

}  // namespace fairway::why
