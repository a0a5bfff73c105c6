// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fairway::trace {

/// What sacct prints in a column. It escapes nothing, so only this shows where a cell ends.
enum class CellForm : std::uint8_t {
    /// Anything but the separator, as a name is.
    word,
    /// After the last separator of `sacct -p`.
    blank,
    /// What a user wrote, with separators and line breaks.
    text,
    /// Features with operators between them, of which '|' is one.
    constraint,
    /// Names with commas between them.
    list,
    tres,
    job_id,
    time,
    span,
    count,
    state,
};

/// Whether a whole cell, trimmed, has that form. For `constraint`, `list` and `tres` it is one
/// item.
[[nodiscard]] bool has_form(std::string_view cell, CellForm form);

struct SacctColumn {
    std::string heading;
    CellForm form = CellForm::word;
    /// Whether a cell may have the separator in it.
    bool holds_separator = false;
    /// Whether a replay uses it.
    bool is_read = false;
    /// A row is taken even if its other cells leave a doubt about this one.
    bool is_hint = false;
};

struct SacctHeader {
    /// A position in `columns`; empty if the table has no such column.
    using Place = std::optional<std::size_t>;

    std::string separator;
    std::vector<SacctColumn> columns;
    Place id, cluster, user, account, group, partition, qos;
    Place submit, eligible, start, end, elapsed, elapsed_seconds, limit;
    Place tres, cpus, nodes, memory, state;
    /// These are hints.
    Place exit_code, constraints, reservation, licences, job_name, submit_line;
    Place asked_tres, asked_cpus, asked_nodes;

    /// The first column that a replay needs and that is not there; empty if there is none.
    [[nodiscard]] std::string_view missing() const;
};

/// Empty unless `line` has two of sacct's headings or more, with one separator between all. That
/// may be any text of up to 16 bytes, as `sacct --delimiter` takes.
[[nodiscard]] std::optional<SacctHeader> parse_sacct_header(std::string_view line);

}  // namespace fairway::trace
