// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/why/inquiry.hpp"
#include "cli/terminal.hpp"

// What the answers about jobs, people and accounts print alike.

namespace fairway::cli {

inline constexpr std::string_view table_indent = "  ";

void print_line(std::string_view text, Style style = Style::plain);
void print_lines(const std::vector<std::string>& sentences);
void print_words(const why::Answer& answer);
void print_unseen(const Snapshot& snapshot);
void print_terms(const std::vector<Term>& terms);

template <typename Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

inline Json or_null(const std::optional<Seconds>& span) {
    return span ? Json(span->count()) : Json();
}

[[nodiscard]] Json terms_json(const std::vector<Term>& terms, Causes causes);

/// The members that every report begins with.
[[nodiscard]] Json heading(const why::Inquiry& inquiry);
[[nodiscard]] Json heading(const why::Inquiry& inquiry, const why::Answer& answer);

}  // namespace fairway::cli
