// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace fairway {

/// These two know ASCII letters only, as Slurm's names and keys do.
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] bool equal_ignoring_case(std::string_view left, std::string_view right);

/// Empty for null.
[[nodiscard]] inline std::string_view text_of(const char* text) {
    return text != nullptr ? text : "";
}

/// Without white space at either end.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// The pieces between separators, empty ones included.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

/// The runs of `text` between any of `gaps`; none is empty.
[[nodiscard]] std::vector<std::string_view> words_of(std::string_view text,
                                                     std::string_view gaps = " \t");

/// The whole of `text` as a finite decimal number in `Number`'s range, in any locale.
template <typename Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    Number value{};
    const char* const last = text.data() + text.size();
    const auto [end, failure] = std::from_chars(text.data(), last, value);
    if (failure != std::errc{} || end != last) return std::nullopt;
    if constexpr (std::is_floating_point_v<Number>) {
        if (!std::isfinite(value)) return std::nullopt;
    }
    return value;
}

}  // namespace fairway
