// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/sacct_rows.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "formats/slurm_conf/show_config.hpp"
#include "formats/table_row.hpp"
#include "formats/trace/row_fitter.hpp"

namespace fairway::trace {
namespace {

using Pieces = std::span<const std::string_view>;

bool is_text(const SacctColumn& column) {
    return column.form == CellForm::text;
}

/// Such as "[ana@head ~]$ sacct -P", a message of sacct's own, or the fence below a paste.
bool is_from_terminal(std::string_view line, std::string_view separator) {
    const std::size_t separated = line.find(separator);
    const bool is_row =
        separated != std::string_view::npos && separated <= line.find_first_of("$#%>");
    return line.starts_with("sacct: ") || (!is_row && frames_a_paste(line));
}

/// Decides where each row ends, since a name or a comment may have line breaks in it.
class RowJoiner {
public:
    RowJoiner(SacctHeader header, LineReader& lines,
              const std::function<void(const SacctRow&)>& use)
        : lines_(lines), use_(use) {
        adopt(std::move(header));
    }

    void add(std::string_view line) {
        if (auto header = further_header(line)) {
            finish();
            return adopt(std::move(*header));
        }
        if (!has_text_) {
            if (is_filler(line)) return;
            row_.line = lines_.line();
            row_.text = line;
            use_(row_);
            return row_.text.clear();
        }
        const Pieces pieces = splitter_.split(line, row_.header->separator);
        const bool may_be_name = is_text(columns().front()) && pieces.size() >= columns().size();
        if ((row_.text.empty() || is_whole()) && !may_be_name && is_filler(line)) return;
        if (!row_.text.empty() && begins_row(pieces)) end_row();
        append(line, pieces);
    }

    void finish() { end_row(); }

private:
    [[nodiscard]] const std::vector<SacctColumn>& columns() const { return row_.header->columns; }
    [[nodiscard]] bool is_whole() const { return whole_size_ == row_.text.size(); }

    void adopt(SacctHeader header) {
        row_.header = std::make_shared<const SacctHeader>(std::move(header));
        has_text_ = std::ranges::any_of(columns(), is_text);
        had_row_ = row_.follows_text = false;
        landmark_.reset();
        for (std::size_t at = 0; at < columns().size() && !landmark_; ++at) {
            const CellForm form = columns()[at].form;
            if (form != CellForm::job_id && columns()[at].holds_separator) break;
            if (form == CellForm::job_id || form == CellForm::time) landmark_ = at;
        }
    }

    /// Exports that were joined with `cat` each have one.
    static std::optional<SacctHeader> further_header(std::string_view line) {
        if (line.find_first_of("0123456789") != std::string_view::npos) return std::nullopt;
        if (lower_case(line).find("jobid") == std::string::npos) return std::nullopt;
        auto header = parse_sacct_header(line);
        return header && header->missing().empty() ? std::move(header) : std::nullopt;
    }

    [[nodiscard]] bool is_filler(std::string_view line) const {
        const std::string& separator = row_.header->separator;
        line = trimmed(line);
        // A spreadsheet saves an empty row as separators alone.
        return line.find_first_not_of(separator) == std::string_view::npos ||
               (line.starts_with('#') && !line.starts_with(separator)) ||
               is_from_terminal(line, separator);
    }

    /// Whether it has one piece for each column, or had until an editor cut the last tabs.
    [[nodiscard]] bool is_plain(Pieces pieces) const {
        if (pieces.size() > columns().size()) return false;
        if (pieces.size() < columns().size() && row_.header->separator != "\t") return false;
        for (std::size_t at = 0; at < columns().size(); ++at) {
            const std::string_view cell = at < pieces.size() ? trimmed(pieces[at]) : "";
            if (cell.empty() && at < pieces.size()) continue;
            if (!has_form(cell, columns()[at].form)) return false;
        }
        return true;
    }

    /// A line that lacks other columns is more likely to be broken in its text than to have lost
    /// tabs.
    [[nodiscard]] bool lacks_only_text(Pieces pieces) const {
        const std::span all{columns()};
        return std::ranges::all_of(all.subspan(std::min(pieces.size(), all.size())), is_text);
    }

    [[nodiscard]] bool fits_alone(Pieces pieces) const {
        if (pieces.size() <= columns().size()) return is_plain(pieces);
        RowFitter fitter{*row_.header, false};
        fitter.add_line(pieces);
        return fitter.fits();
    }

    /// True also of a row with a bad value, which must be refused and not taken for text.
    [[nodiscard]] bool looks_like_row(Pieces pieces) const {
        if (pieces.size() < columns().size()) return false;
        for (std::size_t at = 0; at < columns().size(); ++at) {
            if (is_landmark(pieces[at], columns()[at])) return true;
        }
        return false;
    }

    [[nodiscard]] bool begins_row(Pieces pieces) const {
        if (!is_whole()) {
            // A row that is cut short must not take the next one for its text.
            return !fitter_->can_go_on() || (began_like_row_ && looks_like_row(pieces)) ||
                   (fitter_->has_landmark() && fits_alone(pieces));
        }
        if (!landmark_) return true;
        return (*landmark_ + 1 < pieces.size() &&
                is_landmark(pieces[*landmark_], columns()[*landmark_])) ||
               looks_like_row(pieces) || fits_alone(pieces);
    }

    void append(std::string_view line, Pieces pieces) {
        if (row_.text.empty()) {
            row_.line = lines_.line();
            row_.text = line;
            row_.follows_text = had_row_ && !landmark_ && is_text(columns().back());
            whole_size_ = lacks_only_text(pieces) && is_plain(pieces) ? line.size() : 0;
            if (is_whole()) return;
            began_like_row_ = looks_like_row(pieces);
            fitter_.emplace(*row_.header, row_.follows_text);
        } else {
            if (!fitter_) {
                fitter_.emplace(*row_.header, row_.follows_text);
                fitter_->add_line(TableRow{}.split(row_.text, row_.header->separator));
            }
            if (is_whole()) line_after_whole_ = lines_.line();
            row_.text.append("\n") += line;
        }
        fitter_->add_line(pieces);
        if (fitter_->fits()) whole_size_ = row_.text.size();
        if (row_.text.size() <= longest_line) return;
        lines_.point_at(row_.line);
        lines_.fail("a row of several lines is longer than 1 MiB; correct or remove it");
    }

    void end_row() {
        if (row_.text.empty()) return;
        if (whole_size_ > 0 && !is_whole()) {
            use_({row_.header, row_.line, row_.text.substr(0, whole_size_), row_.follows_text});
            use_({row_.header, line_after_whole_, row_.text.substr(whole_size_ + 1)});
        } else if (is_whole() || began_like_row_ || fitter_->has_landmark() || !row_.follows_text) {
            use_(row_);
        }
        // What is left is the end of the text of the row above.
        had_row_ = true;
        began_like_row_ = false;
        row_.text.clear();
        fitter_.reset();
    }

    LineReader& lines_;
    const std::function<void(const SacctRow&)>& use_;
    TableRow splitter_;
    bool has_text_ = false;
    /// The column of an id or a time that comes before all text, and so shows where a row begins.
    std::optional<std::size_t> landmark_;
    bool had_row_ = false;

    /// The row that is being gathered; its text is empty between rows.
    SacctRow row_;
    /// Empty while that is one plain line.
    std::optional<RowFitter> fitter_;
    /// How much of its text makes a whole row, and the line that follows that.
    std::size_t whole_size_ = 0;
    std::size_t line_after_whole_ = 0;
    bool began_like_row_ = false;
};

}  // namespace

void for_each_row(SacctHeader header, LineReader& lines,
                  const std::function<void(const SacctRow&)>& use) {
    RowJoiner joiner{std::move(header), lines, use};
    while (const auto line = lines.next()) joiner.add(*line);
    joiner.finish();
}

}  // namespace fairway::trace
