// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/sshare/row.hpp"

namespace fairway::sshare {

/// How the lines under one header divide into cells.
class Layout {
public:
    /// Empty unless `line` is a header of sshare's.
    [[nodiscard]] static std::optional<Layout> from_header(std::string_view line);

    /// Whether `line` is the rule under a header. If so, it gives the columns their places.
    bool take_rule(std::string_view line);

    /// Empty if `line` is no row, and then `problem` says why.
    [[nodiscard]] std::optional<Row> read(std::string_view line, std::string& problem) const;

    [[nodiscard]] bool has(ShareField field) const;

private:
    struct Place {
        std::size_t start = 0;
        std::size_t width = 0;
    };

    [[nodiscard]] std::optional<Row> by_separator(std::string_view line,
                                                  std::string& problem) const;
    [[nodiscard]] std::optional<Row> by_place(std::string_view line, std::string& problem) const;
    [[nodiscard]] std::optional<Row> by_headings(std::string_view line) const;
    [[nodiscard]] std::optional<Row> by_words(std::string_view line) const;
    [[nodiscard]] bool complete(const Row& row) const;

    std::vector<ShareField> fields_;
    /// A space for fixed-width columns.
    char separator_ = ' ';
    /// The cells that are not sshare's, in rising order: a column that somebody added, or the
    /// nothing before the first bar of a Markdown table.
    std::vector<std::size_t> foreign_;
    /// Empty until the rule has been seen.
    std::vector<Place> places_;
    /// Where each heading stands; empty unless the header has fixed-width columns.
    std::vector<Place> headings_;
};

}  // namespace fairway::sshare
