// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "model/client/share_listing.hpp"
#include "model/standing.hpp"

namespace fairway::sshare {

inline constexpr double not_given = std::numeric_limits<double>::quiet_NaN();

/// One association as the file has it.
struct Row {
    std::size_t line = 0;
    /// Counts the header lines above it, and the changes of cluster.
    std::size_t table = 0;
    /// Spaces before the account's name.
    std::size_t indent = 0;
    std::string account;
    std::string user;
    std::string partition;
    std::string cluster;
    std::uint32_t id = 0;
    std::optional<std::uint32_t> shares;
    std::optional<Usage> usage;
    Standing figures{not_given, not_given, not_given, not_given, not_given, not_given};
    /// Lists such as "cpu=1,mem=2", in minutes.
    std::string group_minutes;
    std::string tres_usage;
    std::string run_minutes;
    /// From JSON, by pool: its usage in seconds, which is finer than `tres_usage`.
    std::map<std::string, Usage> pool_usage;

    [[nodiscard]] bool is_user() const { return !user.empty(); }
    [[nodiscard]] bool is_root() const { return user.empty() && account == "root"; }
};

/// Puts a cell into `row`; an empty one changes nothing. False if it is not of the field's kind.
[[nodiscard]] bool store_cell(ShareField field, std::string_view cell, Row& row);

/// What the field holds, such as "a whole number".
[[nodiscard]] std::string_view kind_of(ShareField field);

/// Whether two names can be the same, given that sshare cuts a long one and ends it with '+'.
[[nodiscard]] bool may_be_same_name(std::string_view left, std::string_view right);

/// Throws `InputError` if `rows` are as many as a file may have.
void check_room_for_row(const std::vector<Row>& rows, const std::string& file, std::size_t line);

/// Whether `text` holds what `sshare --json` writes, which a prompt or a code fence may precede.
[[nodiscard]] bool is_json(std::string_view text);

/// The names in the "CLUSTER:" lines that `sshare -M` writes above each cluster's output.
[[nodiscard]] std::vector<std::string_view> headed_clusters(std::string_view text);

/// These two give the rows in the file's order, and throw `InputError`.
[[nodiscard]] std::vector<Row> read_table_rows(std::string_view text, const std::string& file);
[[nodiscard]] std::vector<Row> read_json_rows(std::string_view text, const std::string& file);

struct Nesting {
    /// For each row, the earlier row that it belongs under; `no_index` if that is not in the table.
    std::vector<Index> parents;
    /// The indentation was lost, and the figures put some account under another.
    bool inferred = false;
};

/// The tree that the rows of one table form.
[[nodiscard]] Nesting nest(std::span<const Row> rows);

}  // namespace fairway::sshare
