// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/table.hpp"

#include <algorithm>
#include <utility>

namespace fairway::cli {

Table::Table(std::vector<Column> columns) : widths_(columns.size()) {
    std::vector<std::string> headings;
    for (Column& column : columns) {
        alignments_.push_back(column.align);
        headings.push_back(std::move(column.heading));
    }
    add(std::move(headings), Style::bold);
}

void Table::add(std::vector<std::string> cells, Style style) {
    cells.resize(widths_.size());
    for (std::size_t column = 0; column < cells.size(); ++column) {
        cells[column] = printable(cells[column]);
        // One enormous name must not widen every row.
        constexpr std::size_t widest_padded = 200;
        const std::size_t width = display_width(cells[column]);
        if (width <= widest_padded) widths_[column] = std::max(widths_[column], width);
    }
    rows_.push_back({std::move(cells), style});
}

std::string Table::text(bool with_headings, std::string_view indent) const {
    std::string result;
    std::string line;
    for (std::size_t row = with_headings ? 0 : 1; row < rows_.size(); ++row) {
        line = indent;
        for (std::size_t column = 0; column < widths_.size(); ++column) {
            const std::string& cell = rows_[row].cells[column];
            const std::size_t padding =
                widths_[column] - std::min(widths_[column], display_width(cell));
            const std::size_t before = alignments_[column] == Align::right ? padding : 0;
            line.append(before, ' ').append(cell).append(padding - before + 2, ' ');
        }
        line.erase(line.find_last_not_of(' ') + 1);
        result.append(styled(line, rows_[row].style)).append("\n");
    }
    return result;
}

}  // namespace fairway::cli
