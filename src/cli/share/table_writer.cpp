// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <unordered_map>
#include <utility>

#include "analysis/shares/listing.hpp"
#include "base/text.hpp"
#include "cli/share/writers.hpp"
#include "cli/terminal.hpp"
#include "model/share_tree.hpp"

namespace fairway::cli::share {
namespace {

constexpr int widest_column = 100'000;

std::string default_format(const TableStyle& style, bool fair_tree) {
    std::string format = style.partitions ? "Account,User,Partition" : "Account,User";
    format += ",RawShares,NormShares,RawUsage";
    if (!style.long_form) return format + ",EffectvUsage,FairShare";
    return format + ",NormUsage,EffectvUsage,FairShare" + (fair_tree ? ",LevelFS" : "") +
           ",GrpTRESMins,TRESRunMins";
}

/// 0 unless `word` has a number after its percent sign.
int width_asked(const std::string& word) {
    const std::size_t mark = word.find('%');
    const long width = mark == std::string::npos ? 0 : std::strtol(&word[mark + 1], nullptr, 10);
    if (width < -widest_column || width > widest_column) {
        throw std::runtime_error("'" + word + "' is too wide; the limit is " +
                                 std::to_string(widest_column) + " characters");
    }
    return static_cast<int>(width);
}

/// A figure too wide for its column. sshare gives up as many digits as the exponent form has
/// characters too many, and lets it overflow if that leaves none.
std::string in_exponent_form(double value, int width) {
    const int digits = 2 * width - static_cast<int>(fmt::formatted_size("{:.{}e}", value, width));
    return fmt::format("{:.{}e}", value, digits < 0 ? 6 : digits);
}

class TableWriter final : public ShareSink {
public:
    explicit TableWriter(TableStyle style) : style_(std::move(style)) {}

    void begin(const ShareHeading& heading) override {
        heading_ = heading;
        columns_ = chosen_columns(style_, heading.fair_tree);
        if (!style_.header) return;
        put_line([&](const ShareColumn& column) {
            put(column, aligned() ? column.heading.substr(0, room(column)) : column.heading);
        });
        if (!aligned()) return;
        put_line([&](const ShareColumn& column) { out_.append(room(column), '-'); });
    }

    void add(const ShareRow& row) override {
        if (style_.users_only && !row.is_user) return;
        name_account(row);
        put_line([&](const ShareColumn& column) { put_cell(column, row); });
        constexpr std::size_t batch = 60'000;
        if (out_.size() > batch) end();
    }

    void end() override {
        print(out_);
        out_.clear();
    }

private:
    [[nodiscard]] bool aligned() const { return style_.separation == Separation::aligned; }

    static std::size_t room(const ShareColumn& column) {
        return static_cast<std::size_t>(std::abs(column.width));
    }

    /// Indents by one space for each ancestor that was listed, up to the first that was not.
    void name_account(const ShareRow& row) {
        account_ = row.parent;
        const auto parent = depths_.find(account_);
        const std::size_t depth = parent != depths_.end() ? parent->second + 1 : 0;
        if (!row.is_user) depths_.emplace(row.name, depth);
        account_.assign(depth, ' ').append(row.is_user ? row.parent : row.name);
    }

    template <typename PutCell>
    void put_line(PutCell put_one) {
        for (const ShareColumn& column : columns_) {
            put_one(column);
            out_ += aligned() ? ' ' : '|';
        }
        if (style_.separation == Separation::bar_between) out_.pop_back();
        out_ += '\n';
    }

    void put_cell(const ShareColumn& column, const ShareRow& row) {
        const bool uses_parent = row.shares == parent_shares;
        switch (column.field) {
            case ShareField::account: return put_text(column, account_);
            case ShareField::cluster: return put_text(column, row.cluster);
            case ShareField::user: return put_text(column, row.is_user ? row.name : "");
            case ShareField::partition: return put_text(column, row.partition);
            case ShareField::id: return put_count(column, row.id);
            case ShareField::usage: return put_count(column, row.usage);
            case ShareField::shares:
                return uses_parent ? put_text(column, "parent") : put_count(column, row.shares);
            case ShareField::norm_shares: return put_figure(column, row.norm_shares);
            case ShareField::norm_usage: return put_figure(column, row.norm_usage);
            case ShareField::effective_usage: return put_figure(column, row.effective_usage);
            case ShareField::fair_share: return put_figure(column, shown_factor(row, heading_));
            case ShareField::level_fs:
                return uses_parent ? put(column, "") : put_figure(column, row.level_fs);
            case ShareField::group_minutes: return put_tres(column, row.group_minutes, 1);
            case ShareField::tres_usage: return put_tres(column, row.tres_usage, 60);
            case ShareField::run_minutes: return put_tres(column, row.run_seconds, 60);
        }
    }

    /// What is too wide pushes the rest of the line along.
    void put(const ShareColumn& column, std::string_view cell) {
        const std::size_t spare =
            aligned() ? room(column) - std::min(room(column), cell.size()) : 0;
        if (column.width > 0) out_.append(spare, ' ');
        out_ += cell;
        if (column.width < 0) out_.append(spare, ' ');
    }

    void put_text(const ShareColumn& column, std::string_view text) {
        if (!aligned() || text.size() <= room(column)) return put(column, text);
        out_.append(text.substr(0, room(column) - 1)) += '+';
    }

    void put_count(const ShareColumn& column, std::optional<std::uint64_t> count) {
        put(column, count ? spelt(*count) : "");
    }

    void put_figure(const ShareColumn& column, std::optional<double> figure) {
        const std::string_view text = figure ? spelt(*figure, std::chars_format::fixed, 6) : "";
        if (!figure || !aligned() || text.size() <= room(column)) return put(column, text);
        out_ += in_exponent_form(*figure, std::abs(column.width));
    }

    template <typename Amount>
    void put_tres(const ShareColumn& column, std::span<const Amount> amounts, unsigned per_minute) {
        list_.clear();
        for (std::size_t at = 0; at < amounts.size(); ++at) {
            const auto minutes = static_cast<std::uint64_t>(amounts[at] / per_minute);
            if (minutes == no_tres_limit) continue;
            if (!list_.empty()) list_ += ',';
            list_.append(heading_.tres[at]).append("=").append(spelt(minutes));
        }
        put_text(column, list_);
    }

    /// Lasts until the next call.
    template <typename... Number>
    std::string_view spelt(Number... number) {
        char* const first = digits_.data();
        return {first, std::to_chars(first, first + digits_.size(), number...).ptr};
    }

    TableStyle style_;
    ShareHeading heading_;
    std::vector<ShareColumn> columns_;
    std::unordered_map<std::string, std::size_t> depths_;
    std::string out_;
    // Kept between rows, so that a user's row allocates nothing.
    std::string account_;
    std::string list_;
    /// Enough for the largest double.
    std::array<char, 320> digits_{};
};

}  // namespace

std::vector<ShareColumn> chosen_columns(const TableStyle& style, bool fair_tree) {
    std::vector<std::string> words;
    add_names(words, style.format.empty() ? default_format(style, fair_tree) : style.format,
              style.trims_names);

    // A field that is chosen twice has one width, the last that was given.
    auto known = share_columns;
    std::vector<ShareColumn> columns;
    for (const std::string& word : words) {
        const std::string name = word.substr(0, word.find('%'));
        const auto column = std::ranges::find_if(known, [&](const ShareColumn& candidate) {
            return equal_ignoring_case(candidate.heading.substr(0, name.size()), name);
        });
        if (column == known.end()) throw UnknownColumn(name);
        if (const int width = width_asked(word); width != 0) column->width = width;
        columns.push_back(*column);
    }
    for (ShareColumn& column : columns) column = known.at(static_cast<std::size_t>(column.field));
    return columns;
}

std::unique_ptr<ShareSink> table_writer(const TableStyle& style) {
    return std::make_unique<TableWriter>(style);
}

}  // namespace fairway::cli::share
