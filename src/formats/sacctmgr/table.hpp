// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_file.hpp"
#include "formats/table_row.hpp"
#include "formats/trace/sacct_time.hpp"

namespace fairway::sacctmgr {

/// About two million rows.
inline constexpr std::size_t table_size_limit = 256 * mebibyte;

/// The rows of a list that has TimeStart and TimeEnd, as sacctmgr prints it by default, with -P or
/// with -p, or as a spreadsheet saved that. Prompts and further headers are passed over. Every
/// member throws `InputError`.
class Table {
public:
    /// `text` is clean, and must outlive this. `command` makes such a list, and is the cure in
    /// messages. Of a list of several clusters, the rows of `clusters` count.
    Table(std::string_view text, std::string file, std::string command,
          std::span<const std::string> clusters);

    /// Moves to the first row, or the next; false at the end.
    [[nodiscard]] bool next();

    [[nodiscard]] bool has(std::string_view heading) const { return place(heading).has_value(); }
    /// As it stands; empty if there is no such column.
    [[nodiscard]] std::string_view cell(std::string_view heading) const;
    /// The same, but the column must be there and must not have cut the cell short.
    [[nodiscard]] std::string_view whole(std::string_view heading) const;
    /// `no_time` for "Unknown".
    [[nodiscard]] Time time(std::string_view heading);

    /// Names the row's line.
    [[noreturn]] void fail(const std::string& cause) const;

private:
    struct Span {
        std::size_t start = 0;
        std::size_t width = 0;
    };

    [[nodiscard]] std::optional<std::size_t> place(std::string_view heading) const;
    [[nodiscard]] std::string_view take_line();
    [[nodiscard]] bool next_of_any_cluster();
    [[nodiscard]] bool take_header(std::string_view line);
    void cut_by_place(std::string_view line);
    [[nodiscard]] bool reason_goes_on() const;
    void cut_by_separator(std::string_view line);
    void choose_cluster(std::span<const std::string> clusters);

    std::string_view rest_;
    std::string file_;
    std::string command_;
    std::size_t lines_read_ = 0;
    /// Where the row begins.
    std::size_t line_ = 0;
    /// In lower case.
    std::vector<std::string> headings_;
    /// Unset for columns of fixed width, which `spans_` then has.
    std::optional<char> separator_;
    std::vector<Span> spans_;
    /// As the list spells it; unset if every row counts.
    std::optional<std::string> cluster_;
    TableRow splitter_;
    /// A row whose Reason has line breaks.
    std::string joined_;
    std::vector<std::string_view> cells_;
    trace::LocalClock clock_;
};

}  // namespace fairway::sacctmgr
