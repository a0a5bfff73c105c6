// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/trace/sacct_header.hpp"

namespace fairway::trace {

/// A cell for each column of the header; empty for those that are not read.
using Reading = std::vector<std::string>;

/// Finds every way in which the pieces between a row's separators can fill the header's columns.
/// It takes the row a line at a time, and its work is bounded for each piece.
class RowFitter {
public:
    /// With `follows_text`, the first lines may still be the last cell of the row above.
    RowFitter(const SacctHeader& header, bool follows_text)
        : header_(&header), follows_text_(follows_text), spans_(header.columns.size()) {}

    void add_line(std::span<const std::string_view> pieces);

    /// Whether the lines so far are a whole row. True also if it gave up.
    [[nodiscard]] bool fits() const { return fits_ || is_too_much(steps_); }
    /// Whether a further line could belong to it.
    [[nodiscard]] bool can_go_on() const { return !in_text_.empty(); }
    /// Whether it has a job's id or a time where the header has one, and a separator after that.
    [[nodiscard]] bool has_landmark() const { return has_landmark_; }
    /// The last column that any way has come to.
    [[nodiscard]] const SacctColumn& furthest() const { return header_->columns[furthest_]; }

    /// Of a row that `fits`, the ways that differ in a column that is read. None if there are too
    /// many to follow.
    [[nodiscard]] std::vector<Reading> readings() const;

private:
    /// The pieces from `first` up to `end` can be a cell, given all that comes before them. Text
    /// may end anywhere, so its `end` is 0.
    struct Span {
        std::size_t end = 0;
        std::size_t first = 0;

        friend bool operator<(const Span& left, const Span& right) {
            return left.end != right.end ? left.end < right.end : left.first < right.first;
        }
    };
    class Tracer;

    void begin_column(std::size_t column, std::size_t first);
    void begin_list(std::size_t column, std::size_t first);
    void begin_tres(std::size_t column, std::size_t first);
    void add_span(std::size_t column, Span span);
    void end_column(std::size_t column, std::size_t end);
    [[nodiscard]] std::string text_of(Span span) const;
    [[nodiscard]] bool is_too_much(std::size_t steps) const;

    const SacctHeader* header_;
    bool follows_text_;
    std::vector<std::string> pieces_;
    /// By column.
    std::vector<std::set<Span>> spans_;
    /// By piece, the columns that can begin there.
    std::map<std::size_t, std::set<std::size_t>> beginning_;
    /// The columns of text that have begun.
    std::set<std::size_t> in_text_;
    std::size_t furthest_ = 0;
    std::size_t steps_ = 0;
    bool fits_ = false;
    bool has_landmark_ = false;
};

/// Whether `cell` is a job's id or a time in such a column, as text seldom is by chance.
[[nodiscard]] bool is_landmark(std::string_view cell, const SacctColumn& column);

}  // namespace fairway::trace
