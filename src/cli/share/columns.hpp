// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include "cli/share/arguments.hpp"
#include "model/client/share_listing.hpp"

namespace fairway::cli::share {

inline constexpr int widest_column = 100'000;

/// `what()` is the word of `-o` that names no column.
class UnknownColumn : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The columns of `-o`, or else those that go with the other options. Throws `UnknownColumn`.
[[nodiscard]] std::vector<ShareColumn> chosen_columns(const TableStyle& style, bool fair_tree);

/// What the FairShare column holds for `row`.
[[nodiscard]] std::optional<double> shown_factor(const ShareRow& row, const ShareHeading& heading);

}  // namespace fairway::cli::share
