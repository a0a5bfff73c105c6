// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sacctmgr/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "formats/slurm_conf/show_config.hpp"
#include "model/credentials.hpp"
#include "model/trace.hpp"

namespace fairway::sacctmgr {
namespace {

/// The lines of a reason, which sacctmgr does not escape.
constexpr std::size_t most_reason_lines = 50;

bool is_rule(std::string_view line) {
    return line.find("--") != std::string_view::npos &&
           line.find_first_not_of("- ") == std::string_view::npos;
}

bool is_no_row(std::string_view line) {
    line = trimmed(line);
    return line.find_first_not_of("|,;\t\" ") == std::string_view::npos || line.starts_with('#') ||
           line.starts_with("sacctmgr") || frames_a_paste(line);
}

}  // namespace

Table::Table(std::string_view text, std::string file, std::string command,
             std::span<const std::string> clusters)
    : rest_(text), file_(std::move(file)), command_(std::move(command)) {
    while (!take_header(take_line())) {
        if (!rest_.empty()) continue;
        throw InputError(file_, 0, "it has no header with TimeStart and TimeEnd; run " + command_);
    }
    if (!place("NodeName")) fail("the header has no NodeName; run " + command_);
    choose_cluster(clusters);
}

void Table::choose_cluster(std::span<const std::string> clusters) {
    std::set<std::string> listed;
    for (Table ahead = *this; ahead.next_of_any_cluster();) listed.emplace(ahead.cell("Cluster"));
    if (listed.size() < 2) return;
    const auto is_wanted = [&](std::string_view name) {
        const bool is_cut = name.ends_with('+');
        if (is_cut) name.remove_suffix(1);
        return std::ranges::any_of(clusters, [&](std::string_view wanted) {
            return equal_ignoring_case(is_cut ? wanted.substr(0, name.size()) : wanted, name);
        });
    };
    if (std::ranges::count_if(listed, is_wanted) != 1) {
        throw InputError(file_, 0,
                         fmt::format("it is of several clusters ({}); choose one with ClusterName "
                                     "in slurm.conf, or with sacctmgr's cluster=",
                                     first_few(listed)));
    }
    cluster_ = *std::ranges::find_if(listed, is_wanted);
}

std::string_view Table::take_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    ++lines_read_;
    return line;
}

bool Table::take_header(std::string_view line) {
    constexpr std::size_t longest_header = 4096;
    if (line.size() > longest_header || is_no_row(line)) return false;
    const std::string lower = lower_case(line);
    if (lower.find("timestart") == std::string::npos ||
        lower.find("timeend") == std::string::npos) {
        return false;
    }
    line_ = lines_read_;
    separator_ = table_separator(line);
    spans_.clear();
    headings_.clear();
    if (separator_) {
        cells_ = splitter_.split(line, *separator_);
    } else {
        std::string_view rule = take_line();
        while (trimmed(rule).empty() && !rest_.empty()) rule = take_line();
        if (!is_rule(rule)) fail("the line of dashes below the header is missing; run " + command_);
        for (const std::string_view run : words_of(rule)) {
            spans_.push_back({static_cast<std::size_t>(run.data() - rule.data()), run.size()});
        }
        cut_by_place(line);
    }
    for (const std::string_view cell : cells_) headings_.push_back(lower_case(trimmed(cell)));
    if (!place("TimeStart") || !place("TimeEnd")) {
        fail("the columns are out of line, as after a paste; run " + command_);
    }
    return true;
}

void Table::cut_by_place(std::string_view line) {
    cells_.clear();
    for (const auto& [start, width] : spans_) {
        cells_.push_back(line.substr(std::min(start, line.size()), width));
    }
}

/// A whole row ends in a user such as root(0), or none. The rest of one has too few cells for a
/// row.
bool Table::reason_goes_on() const {
    const auto reason = place("Reason");
    const std::size_t columns = headings_.size();
    if (!reason || cells_.size() <= *reason || rest_.empty()) return false;
    if (cells_.size() < columns) return true;
    const auto user = place("User");
    if (user <= reason) return false;
    const std::string_view last = trimmed(cells_[cells_.size() - columns + user.value_or(0)]);
    const std::string_view next = rest_.substr(0, rest_.find('\n'));
    return !last.empty() && !last.ends_with(')') &&
           split(next, separator_.value_or('|')).size() < columns;
}

void Table::cut_by_separator(std::string_view line) {
    const std::optional<std::size_t> reason = place("Reason");
    const std::size_t columns = headings_.size();
    cells_ = splitter_.split(line, *separator_);
    // An editor may have cut the tabs before empty cells at the end.
    if (separator_ == '\t') cells_.resize(std::max(cells_.size(), columns));
    for (std::size_t more = 0; more < most_reason_lines && reason_goes_on(); ++more) {
        if (more == 0) joined_ = line;
        cells_ = splitter_.split(joined_.append(take_line()), *separator_);
    }
    if (reason && cells_.size() > columns) {
        const auto first = cells_.begin() + static_cast<std::ptrdiff_t>(*reason);
        cells_.erase(first, first + static_cast<std::ptrdiff_t>(cells_.size() - columns));
    }
    if (cells_.size() != columns) {
        fail(fmt::format("{} fields, but the header has {}; correct or remove the line",
                         cells_.size(), columns));
    }
}

bool Table::next_of_any_cluster() {
    // In a column of fixed width, only the line's length shows that a reason goes on.
    const auto ends_in_reason = [&](std::string_view line) {
        const auto reason = place("Reason");
        return reason && line.size() > spans_[*reason].start &&
               line.size() < spans_[*reason].start + spans_[*reason].width;
    };
    while (!rest_.empty()) {
        const std::string_view line = take_line();
        if (is_no_row(line) || take_header(line)) continue;
        line_ = lines_read_;
        if (separator_) {
            cut_by_separator(line);
            return true;
        }
        for (bool goes_on = ends_in_reason(line); goes_on && !rest_.empty();) {
            cut_by_place(rest_.substr(0, rest_.find('\n')));
            const bool is_row =
                trace::parse_written_time(cell("TimeStart")) || cell("TimeStart") == "TimeStart";
            goes_on = !is_row && lines_read_ < line_ + most_reason_lines;
            if (goes_on) static_cast<void>(take_line());
        }
        cut_by_place(line);
        return true;
    }
    return false;
}

bool Table::next() {
    while (next_of_any_cluster()) {
        if (!cluster_ || cell("Cluster") == *cluster_) return true;
    }
    return false;
}

std::optional<std::size_t> Table::place(std::string_view heading) const {
    for (std::size_t at = 0; at < headings_.size(); ++at) {
        if (equal_ignoring_case(headings_[at], heading)) return at;
    }
    return std::nullopt;
}

std::string_view Table::cell(std::string_view heading) const {
    const auto at = place(heading);
    return at ? trimmed(cells_[*at]) : std::string_view{};
}

std::string_view Table::whole(std::string_view heading) const {
    if (!has(heading)) fail(fmt::format("the header has no {}; run {}", heading, command_));
    const std::string_view text = cell(heading);
    if (text.ends_with('+')) {
        fail(fmt::format("sacctmgr has cut {} short to {}; run {}", heading, excerpt(text),
                         command_));
    }
    return text;
}

Time Table::time(std::string_view heading) {
    const std::string_view text = whole(heading);
    if (trace::is_unset(text)) return no_time;
    if (const auto time = clock_.time_of(text)) return *time;
    fail(
        fmt::format("{} is {}, and should be like 2024-03-01T08:00:00; run SLURM_TIME_FORMAT=%s {}",
                    heading, excerpt(text), command_));
}

void Table::fail(const std::string& cause) const {
    throw InputError(file_, line_, cause);
}

}  // namespace fairway::sacctmgr
