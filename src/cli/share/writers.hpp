// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "cli/share/arguments.hpp"
#include "model/client/share_listing.hpp"

namespace fairway::cli::share {

/// The layout of `json_writer`, in the words of Slurm's `--json=`.
inline constexpr std::string_view own_json_parser = "v0.0.42";

/// `what()` is the word of `-o` that names no column.
class UnknownColumn : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The columns of `-o`, or else those that go with the other options. Throws `UnknownColumn`.
[[nodiscard]] std::vector<ShareColumn> chosen_columns(const TableStyle& style, bool fair_tree);

/// Prints sshare's table. Its `begin` throws `UnknownColumn`.
[[nodiscard]] std::unique_ptr<ShareSink> table_writer(const TableStyle& style);

/// Prints the JSON of Slurm 24.11's sshare, for where Slurm cannot write it.
[[nodiscard]] std::unique_ptr<ShareSink> json_writer(const std::vector<std::string>& command);

using Lister = std::function<void(const ShareQuery&, ShareSink&)>;

/// Sends what `list` gives for `query` to `sink`. If a name of `typed` then has no row, and another
/// is spelt much like it, says so on standard error. Only that case asks for a second listing.
void list_with_suggestions(const Lister& list, const ShareQuery& query, const ShareQuery& typed,
                           ShareSink& sink);

}  // namespace fairway::cli::share
