// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/terminal.hpp"

namespace fairway::cli {

enum class Align : std::uint8_t { left, right };

struct Column {
    std::string heading;
    Align align = Align::left;
};

/// Columns as wide as their cells, two spaces apart.
class Table {
public:
    explicit Table(std::vector<Column> columns);

    /// Cells are made `printable`. Missing ones are empty, and extra ones are dropped.
    void add(std::vector<std::string> cells, Style style = Style::plain);

    /// The lines, each after `indent` and with no trailing space.
    [[nodiscard]] std::string text(bool with_headings = true, std::string_view indent = "") const;

private:
    struct Row {
        std::vector<std::string> cells;
        Style style = Style::plain;
    };

    std::vector<Align> alignments_;
    std::vector<std::size_t> widths_;
    /// The headings come first.
    std::vector<Row> rows_;
};

}  // namespace fairway::cli
