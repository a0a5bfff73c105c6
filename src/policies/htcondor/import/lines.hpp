// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fairway::htcondor {

/// One statement of an HTCondor configuration file, with its continuations joined.
struct Statement {
    enum class Kind : std::uint8_t { assignment, include, use, message, if_, elif, else_, endif };
    Kind kind = Kind::assignment;
    /// The macro, or the words before the colon, or the keyword.
    std::string name;
    std::string value;
    std::size_t line = 0;
    /// A comment with no backslash stood inside it, on which HTCondor stumbles.
    bool interrupted = false;
};

/// `text` is as `clean_text` gives it. Throws `InputError`.
[[nodiscard]] std::vector<Statement> split_statements(std::string_view text,
                                                      const std::string& file);

/// True, false, yes, no, t or f, in any letter case.
[[nodiscard]] std::optional<bool> truth_word(std::string_view word);

}  // namespace fairway::htcondor
