// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "cli/terminal.hpp"

namespace fairway::cli {

struct ChartLine {
    std::string name;
    char mark = '*';
    Style style = Style::plain;
    /// At least two, finite and evenly spaced.
    std::vector<double> values;
};

/// A line chart in ASCII, under 80 columns wide, with its legend. `first` and `last` label the ends
/// of the horizontal axis. Where lines meet it shows '#'.
[[nodiscard]] std::string line_chart(const std::vector<ChartLine>& lines, std::string_view first,
                                     std::string_view last);

}  // namespace fairway::cli
