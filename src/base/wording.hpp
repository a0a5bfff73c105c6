// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fairway {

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

/// `number` for a sentence: whole and with commas from 100 up, else to three digits.
[[nodiscard]] std::string in_figures(double number);

}  // namespace fairway
