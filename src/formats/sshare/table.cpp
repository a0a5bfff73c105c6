// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "formats/sshare/layout.hpp"
#include "formats/sshare/output.hpp"
#include "formats/sshare/row.hpp"

namespace fairway {
namespace sshare {
namespace {

/// In bytes.
constexpr std::size_t longest_line = 65'536;
constexpr std::string_view save_again = "Save it again with: sshare -a -l -m -P > FILE";

/// Takes the next line off `text`, without the marks with which mail quotes it.
std::string_view take_line(std::string_view& text) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    while (line.starts_with('>')) line.remove_prefix(line.starts_with("> ") ? 2 : 1);
    return line;
}

std::optional<std::string_view> headed_cluster(std::string_view line) {
    if (!trimmed(line).starts_with("CLUSTER:")) return std::nullopt;
    // A spreadsheet fills the line with empty cells.
    const auto words = words_of(line.substr(line.find(':') + 1), " \t|,;");
    return words.empty() ? "" : words.front();
}

class TableReader {
public:
    explicit TableReader(const std::string& file) : file_(file) {}

    std::vector<Row> read(std::string_view text) {
        while (!text.empty()) {
            ++line_;
            take(take_line(text));
        }
        if (!layout_) {
            throw InputError(file_, 0,
                             fmt::format("found no header line of sshare, such as "
                                         "'Account|User|RawShares', so the columns are unknown. {}",
                                         save_again));
        }
        return std::move(rows_);
    }

private:
    void take(std::string_view line) {
        if (line.size() > longest_line) {
            fail(fmt::format("this line is longer than {} bytes", longest_line));
        }
        if (trimmed(line).empty()) return;
        if (const auto name = headed_cluster(line)) {
            cluster_ = *name;
        } else if (auto layout = Layout::from_header(line)) {
            if (!layout->has(ShareField::account)) fail("the table has no Account column");
            layout_ = std::move(layout);
            begin_table();
        } else if (layout_ && !layout_->take_rule(line)) {
            take_row(line);
        }
    }

    void begin_table() {
        accounts_.clear();
        account_rows_.clear();
        ++tables_;
    }

    void take_row(std::string_view line) {
        std::string problem;
        std::optional<Row> row = layout_->read(line, problem);
        if (!row) {
            if (meant_as_row(line)) fail(problem);
            return;
        }
        check_room_for_row(rows_, file_, line_);
        if (row->cluster.empty()) row->cluster = cluster_;
        if (!rows_.empty() && rows_.back().cluster != row->cluster) begin_table();
        const bool repeated = !accounts_.insert(row->account).second;
        if (repeated && !layout_->has(ShareField::user)) {
            fail("this looks like a user's row, and the table has no User column");
        }
        if (!row->is_user() && !row->account.ends_with('+') &&
            !account_rows_.insert(row->account).second) {
            fail(fmt::format("the table has a row for account '{:.40}' already", row->account));
        }
        row->line = line_;
        row->table = tables_;
        rows_.push_back(std::move(*row));
    }

    /// Prompts, ellipses and prose around a table are passed over. A damaged row must not be.
    [[nodiscard]] bool meant_as_row(std::string_view line) const {
        const auto words = words_of(line, " \t|,;\"");
        const auto numbers = std::ranges::count_if(
            words, [](std::string_view word) { return parse_number<double>(word).has_value(); });
        const bool like_prompt = line.find_first_of("$#%") != std::string_view::npos ||
                                 line.find("sshare") != std::string_view::npos;
        if (like_prompt && numbers < 2) return false;
        return !words.empty() && (static_cast<std::size_t>(numbers) * 3 >= words.size() ||
                                  line.find('|') != std::string_view::npos ||
                                  accounts_.contains(std::string{words.front()}));
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw InputError(file_, line_, fmt::format("{}. {}", cause, save_again));
    }

    const std::string& file_;
    std::size_t line_ = 0;
    std::size_t tables_ = 0;
    std::string cluster_;
    std::optional<Layout> layout_;
    /// Those named so far in this table.
    std::unordered_set<std::string> accounts_;
    /// Those of them that had a row of their own.
    std::unordered_set<std::string> account_rows_;
    std::vector<Row> rows_;
};

}  // namespace

std::vector<std::string_view> headed_clusters(std::string_view text) {
    std::vector<std::string_view> names;
    while (!text.empty()) {
        if (const auto name = headed_cluster(take_line(text))) names.push_back(*name);
    }
    return names;
}

std::vector<Row> read_table_rows(std::string_view text, const std::string& file) {
    return TableReader{file}.read(text);
}

}  // namespace sshare

bool looks_like_sshare_output(std::string_view text) {
    if (sshare::is_json(text)) return true;
    if (trimmed(text).starts_with('{')) return false;
    while (!text.empty()) {
        const std::string_view line = sshare::take_line(text);
        if (line.size() <= sshare::longest_line && sshare::Layout::from_header(line)) return true;
    }
    return false;
}

}  // namespace fairway
