// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/page.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/duration.hpp"
#include "base/wording.hpp"
#include "config/slurm_settings.hpp"

namespace fairway {

std::string literal(std::string_view name) {
    std::string span = "`";
    for (const char letter : name) {
        const auto code = static_cast<unsigned char>(letter);
        const bool is_markup = std::string_view{"`|\\<{"}.find(letter) != std::string_view::npos;
        span += code < ' ' || is_markup ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
    }
    return span + (name.empty() ? " `" : "`");
}

std::string in_percent(double part) {
    return in_figures(100 * part) + "%";
}

void PageWriter::table(const PageRow& headings, const std::vector<PageRow>& rows,
                       std::size_t most_rows) {
    if (rows.empty()) return;
    const std::size_t shown = std::min(rows.size(), most_rows);
    std::vector<std::string> lines(shown + 2, "|");
    for (std::size_t column = 0; column < headings.size(); ++column) {
        const auto filled = [column](const PageRow& row) { return !row[column].empty(); };
        if (std::ranges::none_of(rows, filled)) continue;
        lines[0] += " " + headings[column] + " |";
        lines[1] += "---|";
        for (std::size_t at = 0; at < shown; ++at) lines[at + 2] += " " + rows[at][column] + " |";
    }
    say("{}", fmt::join(lines, "\n"));
    if (rows.size() > shown) say("{} more rows are left out.", rows.size() - shown);
}

void PageWriter::describe_fading() {
    if (!site.snapshot.knows("PriorityDecayHalfLife")) return say("How usage fades was not seen.");
    const std::string reset =
        settings.reset_period > ResetPeriod::now
            ? fmt::format(" All usage is reset to 0 {}.", name_of(settings.reset_period))
            : "";
    if (settings.half_life == Seconds{0}) {
        say("Usage does not fade.{}", reset);
    } else {
        say("Usage counts half after {} and a quarter after {}.{}", in_words(settings.half_life),
            in_words(2 * settings.half_life), reset);
    }
}

void PageWriter::price(ExchangeRate rate, std::string_view subject, std::string_view worth,
                       double points) {
    rate.text = fmt::format("{} is worth {} ({} points).", subject, worth, in_figures(points));
    page.rates.push_back(std::move(rate));
}

void PageWriter::price_in_waiting(std::string of, std::string_view subject, double points,
                                  double seconds, double most_points) {
    constexpr double century = 100 * 365 * 86400.0;
    std::string wait = "over a century";
    if (seconds < century)
        wait = seconds < 1 ? "under a second" : in_words(Seconds{std::llround(seconds)});
    price({std::move(of), "seconds of waiting", seconds}, subject,
          points > most_points ? "more than any wait" : wait + " of waiting", points);
}

void PageWriter::list_rates() {
    if (page.rates.empty()) return;
    section("Exchange rates");
    std::string list;
    for (const ExchangeRate& rate : page.rates) list += (list.empty() ? "- " : "\n- ") + rate.text;
    say("{}", list);
}

}  // namespace fairway
