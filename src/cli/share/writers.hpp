// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>

#include "cli/share/arguments.hpp"
#include "model/client/share_listing.hpp"

namespace fairway::cli::share {

/// The layout of `json_writer`, in the words of Slurm's `--json=`.
inline constexpr std::string_view own_json_parser = "v0.0.42";

/// Prints sshare's table. Its `begin` throws `UnknownColumn`.
[[nodiscard]] std::unique_ptr<ShareSink> table_writer(const TableStyle& style);

/// Prints the JSON of Slurm 24.11's sshare, for where Slurm cannot write it.
[[nodiscard]] std::unique_ptr<ShareSink> json_writer(const std::vector<std::string>& command);

}  // namespace fairway::cli::share
