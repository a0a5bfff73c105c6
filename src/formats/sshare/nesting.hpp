// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "formats/sshare/row.hpp"

namespace fairway::sshare {

struct Nesting {
    /// For each row, the earlier row that it belongs under; `no_index` if that is not in the table.
    std::vector<Index> parents;
    /// The indentation was lost, and the figures put some account under another.
    bool inferred = false;
};

/// The tree that the rows of one table form.
[[nodiscard]] Nesting nest(std::span<const Row> rows);

}  // namespace fairway::sshare
