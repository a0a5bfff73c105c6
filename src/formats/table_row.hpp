// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fairway {

/// What stands between the columns of a header: Slurm's '|', or a spreadsheet's tab, ';' or ','.
[[nodiscard]] std::optional<char> table_separator(std::string_view header);

/// The cells of a line that sshare or sacct printed, or that a spreadsheet saved again.
class TableRow {
public:
    /// A cell that is wholly in quotes loses them, may hold the separator, and has one quote for
    /// each two. Any other quote is text, since Slurm escapes nothing. The result lasts while
    /// `line` does, and until the next call.
    std::vector<std::string_view>& split(std::string_view line, std::string_view separator);
    std::vector<std::string_view>& split(std::string_view line, char separator) {
        return split(line, {&separator, 1});
    }

private:
    std::optional<std::string_view> take_quoted(std::string_view& line, std::string_view separator);

    std::vector<std::string_view> cells_;
    std::string unquoted_;
};

}  // namespace fairway
