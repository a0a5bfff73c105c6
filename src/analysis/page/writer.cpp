// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/page/writer.hpp"

#include <algorithm>
#include <cmath>

#include "base/duration.hpp"
#include "base/wording.hpp"

namespace fairway::page {

std::string literal(std::string_view name) {
    std::string span = "`";
    for (const char letter : name) {
        const auto code = static_cast<unsigned char>(letter);
        const bool is_markup = std::string_view{"`|\\<{"}.find(letter) != std::string_view::npos;
        span += code < ' ' || is_markup ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
    }
    return span + (name.empty() ? " `" : "`");
}

std::string percent(double part) {
    return in_figures(100 * part) + "%";
}

std::string span_in_words(double seconds) {
    constexpr double century = 100 * 365 * 86400.0;
    if (!(seconds < century)) return "over a century";
    if (seconds < 1) return "under a second";
    return in_words(Seconds{std::llround(seconds)});
}

void Writer::table(const Row& headings, const std::vector<Row>& rows) {
    constexpr std::size_t most_rows = 100;
    if (rows.empty()) return;
    const std::size_t shown = std::min(rows.size(), most_rows);
    std::vector<std::string> lines(shown + 2, "|");
    for (std::size_t column = 0; column < headings.size(); ++column) {
        const auto filled = [column](const Row& row) { return !row[column].empty(); };
        if (std::none_of(rows.begin(), rows.end(), filled)) continue;
        lines[0] += " " + headings[column] + " |";
        lines[1] += "---|";
        for (std::size_t at = 0; at < shown; ++at) lines[at + 2] += " " + rows[at][column] + " |";
    }
    std::string text;
    for (const std::string& line : lines) text += (text.empty() ? "" : "\n") + line;
    say("{}", text);
    if (rows.size() > shown) say("{} more rows are left out.", rows.size() - shown);
}

void Writer::list_rates() {
    if (page.rates.empty()) return;
    section("Exchange rates");
    std::string list;
    for (const Rate& rate : page.rates) list += (list.empty() ? "- " : "\n- ") + rate.text;
    say("{}", list);
}

}  // namespace fairway::page
