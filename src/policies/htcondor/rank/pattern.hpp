// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string_view>

namespace fairway::htcondor {

/// An expression or a pattern that cannot be used. `what()` gives the cause and the cure.
class ExpressionError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The longest pattern, and the longest text that is searched.
inline constexpr std::size_t pattern_size_limit = 1024;

/// Whether a Perl-style `pattern` matches anywhere in `text`. It knows literals, `.`, classes,
/// `\d \w \s`, `^ $`, groups, `|` and every repetition; back-references and look-around throw
/// `ExpressionError`. It never backtracks: time is the pattern's size times the text's, and
/// that product is added to `work`.
[[nodiscard]] bool pattern_found(std::string_view pattern, std::string_view text, bool ignore_case,
                                 std::size_t& work);

}  // namespace fairway::htcondor
