// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fairway::htcondor {

inline constexpr std::size_t expression_size_limit = 16'384;

struct Token {
    enum class Kind : std::uint8_t { number, text, word, symbol, end };
    Kind kind = Kind::end;
    /// As written, with any quotes: a part of the expression.
    std::string_view spelling;

    /// Of a text, what stands between its quotes. A backslash is special only before a quote.
    [[nodiscard]] std::string contents() const;
};

/// The tokens of a ClassAd expression, and then an `end`. A text may also stand in single quotes,
/// which need no escape inside a quoted value of fairway.conf. Throws `ExpressionError`.
[[nodiscard]] std::vector<Token> tokenise(std::string_view expression);

}  // namespace fairway::htcondor
