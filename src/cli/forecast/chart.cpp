// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/forecast/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace fairway::cli {
namespace chart {
namespace {

constexpr std::size_t columns = 57;
constexpr std::size_t rows = 11;
constexpr std::size_t margin = 10;

double value_in_column(const std::vector<double>& values, std::size_t column) {
    const std::size_t scaled = column * (values.size() - 1);
    const std::size_t left = std::min(scaled / (columns - 1), values.size() - 2);
    const double beyond = static_cast<double>(scaled - left * (columns - 1)) / (columns - 1);
    return std::lerp(values[left], values[left + 1], beyond);
}

struct Range {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
};

/// Never so narrow that its labels would look alike.
Range range_of(const std::vector<ChartLine>& lines) {
    Range range;
    for (const ChartLine& line : lines) {
        range.low = std::min(range.low, std::ranges::min(line.values));
        range.high = std::max(range.high, std::ranges::max(line.values));
    }
    range.low = std::min(range.low, range.high * 0.99);
    if (range.high == range.low) range.high += 1;
    return range;
}

std::string legend(const std::vector<ChartLine>& lines, bool lines_meet) {
    std::string text(margin + 2, ' ');
    for (const ChartLine& line : lines) {
        text += styled(fmt::format("{} {}", line.mark, line.name), line.style) + "  ";
    }
    if (lines_meet) return text + "# several\n";
    return text.substr(0, text.size() - 2) + '\n';
}

}  // namespace
}  // namespace chart

std::string line_chart(const std::vector<ChartLine>& lines, std::string_view first,
                       std::string_view last) {
    using chart::columns, chart::margin, chart::rows;
    const auto [low, high] = chart::range_of(lines);
    const double step = (high - low) / (rows - 1);
    std::vector<std::array<std::string, columns>> grid(rows);
    bool lines_meet = false;
    for (const ChartLine& line : lines) {
        for (std::size_t column = 0; column < columns; ++column) {
            const double value = chart::value_in_column(line.values, column);
            const auto row = static_cast<std::size_t>(std::lround((high - value) / step));
            std::string& cell = grid[std::min(row, rows - 1)].at(column);
            lines_meet |= !cell.empty();
            cell = cell.empty() ? styled({&line.mark, 1}, line.style) : "#";
        }
    }

    std::string text;
    for (std::size_t row = 0; row < rows; ++row) {
        const double level = std::lerp(high, low, static_cast<double>(row) / (rows - 1));
        std::string marks;
        for (const std::string& cell : grid[row]) marks += cell.empty() ? " " : cell;
        marks.erase(marks.find_last_not_of(' ') + 1);
        text += fmt::format("{:>{}} |{}\n", row % 2 == 0 ? fmt::format("{:.4g}", level) : "",
                            margin, marks);
    }
    text += fmt::format("{:{}} +{:-<{}}\n", "", margin, "", columns);
    text += fmt::format("{:{}}  {}{:>{}}\n", "", margin, first, last, columns - first.size());
    return text + chart::legend(lines, lines_meet);
}

}  // namespace fairway::cli
