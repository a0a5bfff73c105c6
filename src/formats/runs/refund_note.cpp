// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/runs/refund_note.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "base/text.hpp"

namespace fairway::runs {
namespace {

constexpr std::string_view note_stem = "fairway-refund-1:";

/// A comment, cut round its note.
struct CommentParts {
    explicit CommentParts(std::string_view comment) {
        const std::size_t first = std::min(comment.find(note_stem), comment.size());
        const std::size_t end = std::min(comment.find(' ', first), comment.size());
        before = comment.substr(0, first);
        after = comment.substr(end);
        if (first < end) entries = comment.substr(0, end).substr(first + note_stem.size());
    }

    std::string_view before;
    std::string_view entries;
    std::string_view after;
};

}  // namespace

RefundNote refund_note_in(std::string_view comment) {
    RefundNote note;
    for (const std::string_view entry : words_of(CommentParts{comment}.entries, ",")) {
        const std::size_t equals = entry.find('=');
        if (equals == std::string_view::npos || !entry.ends_with('%')) continue;
        const auto start = parse_number<std::uint32_t>(entry.substr(0, equals));
        const auto part = parse_number<double>(entry.substr(equals + 1, entry.size() - equals - 2));
        if (start && part && *part >= 0 && *part <= 100) note[from_epoch(*start)] = *part / 100;
    }
    return note;
}

std::optional<std::string> with_refund_note(std::string_view comment, const RefundNote& note) {
    const CommentParts parts{comment};
    std::string_view before = parts.before;
    if (before.size() < comment.size() && before.ends_with(' ')) before.remove_suffix(1);
    std::string text = std::string{before}.append(parts.after);
    constexpr std::string_view harmless =
        "abcdefghijklmnopqrstuvwxyz0123456789 .,:;=_/%+-@#()[]|!?";
    if (text.find_first_not_of(harmless) != std::string::npos) return std::nullopt;
    if (note.empty()) return text;
    text.append(text.empty() ? "" : " ").append(note_stem);
    for (const auto& [start, part] : note) {
        text += fmt::format("{}={:.12g}%,", to_epoch(start), part * 100);
    }
    text.pop_back();
    return text;
}

}  // namespace fairway::runs
