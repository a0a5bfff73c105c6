// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/size.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace fairway {

SizeUnit tres_base_unit(std::string_view name) {
    const bool bytes =
        equal_ignoring_case(name, "mem") || equal_ignoring_case(name.substr(0, 3), "bb/");
    return bytes ? SizeUnit::megabyte : SizeUnit::one;
}

std::optional<Measure> parse_measure(std::string_view text, SizeUnit base) {
    constexpr std::string_view letters = "KMGTPkmgtp";
    const std::size_t letter = std::min(text.find_first_of(letters), text.size());
    const auto number = parse_number<double>(text.substr(0, letter));
    if (!number) return std::nullopt;
    if (letter == text.size()) return Measure{*number, 1};
    const std::string ending = lower_case(text.substr(letter + 1));
    if (!ending.empty() && ending != "b" && ending != "ib") return std::nullopt;
    const int power = static_cast<int>(letters.find(text[letter]) % 5) + 1;
    return Measure{*number, std::ldexp(1.0, 10 * (base == SizeUnit::megabyte ? power - 2 : power))};
}

std::optional<std::uint64_t> parse_size(std::string_view text, SizeUnit base) {
    // A double would lose the last digits of a large count.
    if (const auto exact = parse_number<std::uint64_t>(text)) return exact;
    const auto measure = parse_measure(text, base);
    if (!measure || measure->number < 0) return std::nullopt;
    const double size = std::ceil(measure->number * measure->unit);
    if (size >= 0x1p63) return std::nullopt;
    return static_cast<std::uint64_t>(size);
}

}  // namespace fairway
