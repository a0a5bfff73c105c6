// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/row_fitter.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace fairway::trace {

bool is_landmark(std::string_view cell, const SacctColumn& column) {
    constexpr std::size_t shortest_time = 9;
    cell = trimmed(cell);
    return (column.form == CellForm::job_id ||
            (column.form == CellForm::time && cell.size() >= shortest_time)) &&
           has_form(cell, column.form);
}

bool RowFitter::is_too_much(std::size_t steps) const {
    constexpr std::size_t most_steps = 4'000'000;
    const std::size_t for_a_piece = 64 + 4 * header_->columns.size();
    return steps > std::min(for_a_piece * pieces_.size(), most_steps);
}

void RowFitter::add_line(std::span<const std::string_view> pieces) {
    if (is_too_much(steps_)) return;
    const std::size_t first = pieces_.size();
    if (first == 0 || (follows_text_ && !has_landmark_)) beginning_[first].insert(0);
    pieces_.insert(pieces_.end(), pieces.begin(), pieces.end());
    fits_ = false;
    for (std::size_t at = first; at < pieces_.size() && !is_too_much(steps_); ++at) {
        if (const auto here = beginning_.extract(at)) {
            for (const std::size_t column : here.mapped()) begin_column(column, at);
        }
        for (const std::size_t column : in_text_) end_column(column, at + 1);
    }
}

void RowFitter::begin_column(std::size_t column, std::size_t first) {
    const SacctColumn& kind = header_->columns[column];
    furthest_ = std::max(furthest_, column);
    ++steps_;
    if (kind.form == CellForm::text) {
        in_text_.insert(column);
        spans_[column].insert({.first = first});
        return;
    }
    if (kind.holds_separator) {
        if (kind.form == CellForm::tres) return begin_tres(column, first);
        if (kind.form == CellForm::list || kind.form == CellForm::constraint) {
            return begin_list(column, first);
        }
    }
    constexpr std::size_t most_parts = 16;
    const std::size_t last =
        std::min(first + (kind.holds_separator ? most_parts : 1), pieces_.size());
    for (Span span{first + 1, first}; span.end <= last; ++span.end) {
        const std::string cell = text_of(span);
        if (!has_form(trimmed(cell), kind.form)) continue;
        if (span.end < pieces_.size() && is_landmark(cell, kind)) has_landmark_ = true;
        add_span(column, span);
    }
}

/// A list is empty, or none of its items is.
void RowFitter::begin_list(std::size_t column, std::size_t first) {
    add_span(column, {first + 1, first});
    if (pieces_[first].empty()) return;
    for (std::size_t at = first + 1;
         at < pieces_.size() && !pieces_[at].empty() && !is_too_much(steps_); ++at) {
        add_span(column, {at + 1, first});
    }
}

/// The list goes on while its items name further TRES, so that none is taken for a job's name.
void RowFitter::begin_tres(std::size_t column, std::size_t first) {
    if (pieces_[first].empty()) return add_span(column, {first + 1, first});
    std::set<std::string_view> names;
    std::size_t end = first;
    for (; end < pieces_.size() && !is_too_much(steps_); ++end, ++steps_) {
        const std::string_view item = trimmed(pieces_[end]);
        if (item.empty() || !has_form(item, CellForm::tres)) break;
        if (!names.insert(item.substr(0, item.find('='))).second) break;
    }
    if (end > first) add_span(column, {end, first});
}

void RowFitter::add_span(std::size_t column, Span span) {
    spans_[column].insert(span);
    end_column(column, span.end);
}

void RowFitter::end_column(std::size_t column, std::size_t end) {
    ++steps_;
    const bool is_last = column + 1 == header_->columns.size();
    if (end == pieces_.size()) {
        fits_ = fits_ || is_last;
    } else if (!is_last) {
        beginning_[end].insert(column + 1);
    }
}

std::string RowFitter::text_of(Span span) const {
    std::string text = pieces_[span.first];
    while (++span.first < span.end) text.append(header_->separator) += pieces_[span.first];
    return text;
}

/// Follows the spans back from the row's end. Each has a way to the row's start, so no work is
/// lost.
class RowFitter::Tracer {
public:
    explicit Tracer(const RowFitter& row) : row_(row), ways_{{0, {row.pieces_.size()}}} {}

    std::vector<Reading> readings() && {
        constexpr std::size_t most_ways = 256;
        for (std::size_t column = row_.spans_.size(); column-- > 0;) {
            for (const auto& [cell, ends] : std::exchange(ways_, {})) {
                step_back(column, cell, ends);
                if (ways_.size() > most_ways || row_.is_too_much(steps_)) return {};
            }
        }
        std::set<Reading> all;
        for (const auto& way : ways_) {
            Reading reading(row_.spans_.size());
            for (std::size_t at = way.first; at != 0; at = cells_[at].next) {
                reading[cells_[at].column] = row_.text_of(cells_[at].span);
            }
            all.insert(std::move(reading));
        }
        return {all.begin(), all.end()};
    }

private:
    /// In a column that is read.
    struct Cell {
        std::size_t next = 0;
        std::size_t column = 0;
        Span span;
    };

    void step_back(std::size_t column, std::size_t cell, const std::set<std::size_t>& ends) {
        const SacctColumn& kind = row_.header_->columns[column];
        const std::set<Span>& spans = row_.spans_[column];
        if (kind.form == CellForm::text) {
            for (const Span& span : spans) {
                if (span.first >= *ends.rbegin()) break;
                ways_[cell].insert(span.first);
                ++steps_;
            }
            return;
        }
        for (const std::size_t end : ends) {
            for (auto span = spans.lower_bound({end, 0}); span != spans.end() && span->end == end;
                 ++span, ++steps_) {
                if (kind.is_read) cells_.push_back({cell, column, *span});
                ways_[kind.is_read ? cells_.size() - 1 : cell].insert(span->first);
            }
        }
    }

    const RowFitter& row_;
    /// The first stands for no cell.
    std::vector<Cell> cells_{Cell{}};
    /// By the last cell that was found, the pieces at which the next column to trace may end.
    std::map<std::size_t, std::set<std::size_t>> ways_;
    std::size_t steps_ = 0;
};

std::vector<Reading> RowFitter::readings() const {
    return is_too_much(steps_) ? std::vector<Reading>{} : Tracer{*this}.readings();
}

}  // namespace fairway::trace
