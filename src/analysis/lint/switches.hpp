// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "report/review.hpp"

namespace fairway::lint {

/// The rules of lint that are switched off.
class Switches {
public:
    /// Takes a name given to `--disable`. Throws `UsageError`.
    void disable(std::string_view typed);

    /// Obeys the comments `# fairway-lint: disable=RULE,RULE` in a file: on a line of its own for
    /// every file, after a setting for that line. Returns a finding for each that it cannot obey.
    [[nodiscard]] std::vector<Finding> read_comments(const std::string& file,
                                                     std::string_view text);

    [[nodiscard]] bool silences(const Finding& finding) const;

private:
    /// Rule, file and line; the last two are empty and 0 for everywhere.
    std::set<std::tuple<std::string, std::string, std::size_t>> off_;
};

}  // namespace fairway::lint
