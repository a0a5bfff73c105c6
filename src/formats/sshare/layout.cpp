// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sshare/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "formats/table_row.hpp"
#include "model/share_tree.hpp"

namespace fairway::sshare {
namespace {

constexpr std::size_t most_columns = 32;

/// Old releases put spaces in the headings, and a narrow column cuts its own.
std::optional<ShareField> field_headed(std::string_view heading) {
    std::string name = lower_case(heading);
    std::erase(name, ' ');
    if (name == "grpcpumins") return ShareField::group_minutes;
    if (name == "cpurunmins") return ShareField::run_minutes;
    std::optional<ShareField> found;
    for (const ShareColumn& column : share_columns) {
        if (name.size() < 2 || !equal_ignoring_case(column.heading.substr(0, name.size()), name)) {
            continue;
        }
        if (found) return std::nullopt;
        found = column.field;
    }
    return found;
}

struct Heading {
    ShareField field;
    std::string_view text;
};

/// Empty if `cell` has a word that is part of no heading.
std::vector<Heading> headings_in(std::string_view cell) {
    std::vector<Heading> headings;
    const auto words = words_of(cell);
    for (std::size_t at = 0; at < words.size(); ++at) {
        const char* const start = words[at].data();
        const std::string_view next = at + 1 < words.size() ? words[at + 1] : "";
        const auto of_both = field_headed(std::string{words[at]}.append(next));
        const auto field = of_both ? of_both : field_headed(words[at]);
        if (of_both && !next.empty()) ++at;
        if (!field) return {};
        headings.push_back({*field, {start, words[at].data() + words[at].size()}});
    }
    return headings;
}

std::string with_tabs_expanded(std::string_view line) {
    constexpr std::size_t tab_stop = 8;
    std::string expanded;
    for (const char letter : line) {
        expanded.append(letter == '\t' ? tab_stop - expanded.size() % tab_stop : 1,
                        letter == '\t' ? ' ' : letter);
    }
    return expanded;
}

bool store_or_complain(ShareField field, std::string_view cell, Row& row, std::string& problem) {
    if (store_cell(field, cell, row)) return true;
    problem = fmt::format("{} is '{:.40}', and should be {}",
                          share_columns.at(static_cast<std::size_t>(field)).heading, trimmed(cell),
                          kind_of(field));
    return false;
}

/// The columns that sshare leaves blank in some rows. Where the words fit in more than one way,
/// which happens in root's row alone, the earlier ones are taken to be blank.
constexpr std::array<ShareField, 7> sometimes_blank{
    ShareField::user,     ShareField::partition,  ShareField::shares,    ShareField::group_minutes,
    ShareField::level_fs, ShareField::norm_usage, ShareField::fair_share};

}  // namespace

std::optional<Layout> Layout::from_header(std::string_view line) {
    // Spares rows, which all have a digit, the cost of what follows.
    if (line.find_first_of("0123456789") != std::string_view::npos) return std::nullopt;
    Layout layout;
    const std::optional<char> separator = table_separator(line);
    layout.separator_ = separator.value_or(' ');
    TableRow header;
    const auto& cells = header.split(line, separator.value_or('|'));
    for (std::size_t at = 0; at < cells.size(); ++at) {
        const std::vector<Heading> headings = headings_in(cells[at]);
        for (const Heading& heading : headings) layout.fields_.push_back(heading.field);
        if (headings.empty() && (at == 0 || !trimmed(cells[at]).empty()))
            layout.foreign_.push_back(at);
    }
    // sacctmgr's tables share a few headings with sshare's.
    if (layout.foreign_.size() * 2 > layout.fields_.size()) return std::nullopt;
    const bool has_figure = std::ranges::any_of(layout.fields_, [](auto field) {
        return field != ShareField::account && field != ShareField::user &&
               field != ShareField::partition && field != ShareField::cluster;
    });
    const bool has_name = layout.has(ShareField::account) || layout.has(ShareField::user);
    if (!has_figure || !has_name || layout.fields_.size() > most_columns) return std::nullopt;
    const std::string expanded = with_tabs_expanded(line);
    const std::vector<Heading> headings = headings_in(expanded);
    if (headings.size() == layout.fields_.size() &&
        trimmed(line).find("  ") != std::string_view::npos) {
        for (const auto& [field, text] : headings) {
            layout.headings_.push_back(
                {static_cast<std::size_t>(text.data() - expanded.data()), text.size()});
        }
    }
    return layout;
}

bool Layout::has(ShareField field) const {
    return std::ranges::find(fields_, field) != fields_.end();
}

bool Layout::take_rule(std::string_view line) {
    if (line.find("--") == std::string_view::npos ||
        line.find_first_not_of("-+|:,;\" \t") != std::string_view::npos) {
        return false;
    }
    const std::string rule = with_tabs_expanded(line);
    const auto dashes = words_of(rule);
    if (dashes.size() != fields_.size()) return true;
    places_.clear();
    for (const std::string_view run : dashes) {
        places_.push_back({static_cast<std::size_t>(run.data() - rule.data()), run.size()});
    }
    return true;
}

std::optional<Row> Layout::read(std::string_view line, std::string& problem) const {
    problem = "this row does not fit the header";
    std::optional<Row> row;
    if (separator_ != ' ') row = by_separator(line, problem);
    // A tab may separate cells, or only stand for some spaces.
    if (row || (separator_ != ' ' && separator_ != '\t')) return row;
    if (!places_.empty()) row = by_place(with_tabs_expanded(line), problem);
    if (places_.empty() && !headings_.empty()) row = by_headings(with_tabs_expanded(line));
    return row ? row : by_words(line);
}

/// Whether the row has all that sshare would have printed for it.
bool Layout::complete(const Row& row) const {
    if (row.account.empty()) return false;
    if (row.is_root()) return true;
    const Standing& figures = row.figures;
    return (row.shares || !has(ShareField::shares)) && (row.usage || !has(ShareField::usage)) &&
           (!row.is_user() || !std::isnan(figures.fair_share) || !has(ShareField::fair_share));
}

std::optional<Row> Layout::by_separator(std::string_view line, std::string& problem) const {
    TableRow table_row;
    std::vector<std::string_view>& cells = table_row.split(line, separator_);
    std::for_each(foreign_.rbegin(), foreign_.rend(), [&](std::size_t at) {
        if (at < cells.size()) cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(at));
    });
    while (cells.size() > fields_.size() && trimmed(cells.back()).empty()) cells.pop_back();
    if (cells.size() != fields_.size()) {
        problem = fmt::format("this row has {} cells, and the header has {}", cells.size(),
                              fields_.size());
        return std::nullopt;
    }
    Row row;
    for (std::size_t at = 0; at < cells.size(); ++at) {
        if (!store_or_complain(fields_[at], cells[at], row, problem)) return std::nullopt;
    }
    return complete(row) ? std::optional{std::move(row)} : std::nullopt;
}

std::optional<Row> Layout::by_place(std::string_view line, std::string& problem) const {
    Row row;
    // A number too wide for its column pushes the rest of the row to the right.
    std::size_t shift = 0;
    std::size_t end = 0;
    for (std::size_t at = 0; at < fields_.size(); ++at) {
        const std::size_t start = std::min(places_[at].start + shift, line.size());
        if (!trimmed(line.substr(end, start - std::min(start, end))).empty()) return std::nullopt;
        const std::size_t edge = std::min(start + places_[at].width, line.size());
        end = std::min(line.find(' ', edge), line.size());
        shift += end - edge;
        const std::string_view cell = line.substr(start, end - start);
        const std::string_view value = trimmed(cell);
        const bool flush_right = !cell.ends_with(' ') && cell.size() >= places_[at].width;
        const bool in_place = value.empty() || flush_right || !cell.starts_with(' ') ||
                              fields_[at] == ShareField::account;
        if (!in_place || words_of(value).size() > 1 || (end > edge && value != cell)) {
            return std::nullopt;
        }
        if (!store_or_complain(fields_[at], cell, row, problem)) return std::nullopt;
    }
    if (!trimmed(line.substr(end)).empty() || !complete(row)) return std::nullopt;
    return row;
}

/// For a table without its rule, as grep leaves it: a cell begins or ends where its heading does.
std::optional<Row> Layout::by_headings(std::string_view line) const {
    const auto words = words_of(line);
    auto word = words.begin();
    Row row;
    // A number too wide for its column pushes the rest of the row to the right.
    std::size_t shift = 0;
    for (std::size_t at = 0; at < fields_.size() && word != words.end(); ++at) {
        const auto start = static_cast<std::size_t>(word->data() - line.data());
        const std::size_t end = start + word->size();
        const std::size_t left = headings_[at].start + shift;
        const std::size_t right = left + headings_[at].width;
        const bool is_account = fields_[at] == ShareField::account;
        if (!is_account && start >= right) continue;
        if (!is_account && start != left && end != right) {
            if (start > left || end < right || !parse_number<double>(*word)) return std::nullopt;
            shift += end - right;
        }
        if (!store_cell(fields_[at], *word++, row)) return std::nullopt;
        if (is_account) row.indent = start;
    }
    if (word != words.end() || !complete(row)) return std::nullopt;
    return row;
}

/// For a row whose spaces have been squeezed: tries each choice of blank columns.
std::optional<Row> Layout::by_words(std::string_view line) const {
    const auto words = words_of(line);
    if (words.size() > fields_.size()) return std::nullopt;
    std::optional<Row> found;
    for (unsigned choice = 0; choice < 1U << sometimes_blank.size(); ++choice) {
        if (static_cast<std::size_t>(std::popcount(choice)) != fields_.size() - words.size())
            continue;
        std::vector<ShareField> filled = fields_;
        for (std::size_t bit = 0; bit < sometimes_blank.size(); ++bit) {
            if ((choice >> bit & 1U) != 0) std::erase(filled, sometimes_blank.at(bit));
        }
        Row row;
        bool fits = filled.size() == words.size();
        for (std::size_t at = 0; fits && at < words.size(); ++at) {
            fits = store_cell(filled[at], words[at], row);
        }
        if (!fits || !complete(row) || (!row.is_user() && !row.partition.empty())) continue;
        const auto blank = [&](ShareField field) {
            return has(field) && std::ranges::find(filled, field) == filled.end();
        };
        if (row.is_root()) {
            if (!row.shares && !found) found = std::move(row);
            continue;
        }
        if (blank(ShareField::norm_usage) ||
            (has(ShareField::shares) && has(ShareField::level_fs) &&
             blank(ShareField::level_fs) != (row.shares == parent_shares))) {
            continue;
        }
        if (found) return std::nullopt;
        found = std::move(row);
    }
    if (found && fields_.front() == ShareField::account) {
        found->indent = line.find_first_not_of(" \t");
    }
    return found;
}

}  // namespace fairway::sshare
