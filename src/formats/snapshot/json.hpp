// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/text_file.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// The `schema` that this release writes, and the newest that it reads.
inline constexpr unsigned snapshot_schema = 1;
/// About a million jobs.
inline constexpr std::size_t snapshot_size_limit = 512 * mebibyte;

/// Hands the JSON to `write` piece by piece, one node, association or job a line.
void write_snapshot(const Snapshot& snapshot, const std::function<void(std::string_view)>& write);

/// Whether clean text has a snapshot's mark.
[[nodiscard]] bool looks_like_snapshot(std::string_view text);

/// Reads clean text. Every position in the result is inside its table, and every number in its
/// range. Throws `InputError`.
[[nodiscard]] Snapshot parse_snapshot(std::string_view text, const std::string& file);

/// The first promise of the model that `snapshot` breaks, such as a position outside its table.
/// The engine checks none of these itself.
[[nodiscard]] std::optional<std::string> snapshot_fault(const Snapshot& snapshot);

/// Drops from `config` each setting that could hold a credential and that no report reads, and
/// takes any out of the text that remains. The first release saved all settings, so a file needs
/// this as a cluster does.
void drop_credentials(Snapshot& snapshot);

}  // namespace fairway
