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

/// Whether `pattern`, in PCRE2's dialect as in HTCondor, matches anywhere in `text`. It adds its
/// steps to `work`, and throws `ExpressionError` for a wrong pattern or a search that takes long.
[[nodiscard]] bool pattern_found(std::string_view pattern, std::string_view text, bool ignore_case,
                                 std::size_t& work);

}  // namespace fairway::htcondor
