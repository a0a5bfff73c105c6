// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.hpp"

// One line of `sacctmgr dump`. Failures are `std::invalid_argument`, without file and line.

namespace fairway {

inline constexpr std::size_t longest_dumped_name = 255;

enum class DumpObject : std::uint8_t { qos, cluster, parent, account, user };

struct DumpOption {
    /// In lower case and in full, whatever abbreviation or older name was written.
    std::string key;
    std::string value;
    /// False if no known Slurm has it; then `key` is as written.
    bool known = true;
};

struct DumpLine {
    DumpObject object = DumpObject::user;
    std::string name;
    /// Without those that have no value.
    std::vector<DumpOption> options;
};

/// What a line is about, if it begins like "User - ".
[[nodiscard]] std::optional<DumpObject> dump_object(std::string_view line);

/// `line` is trimmed, and neither blank nor a comment.
[[nodiscard]] DumpLine parse_dump_line(std::string_view line);

/// A whole number; empty for -1, with which sacctmgr clears a value.
[[nodiscard]] std::optional<std::uint32_t> dump_number(const DumpOption& option);

/// Applies `option` if it is one of the `Limits`.
void apply_dump_limit(const DumpOption& option, Limits& limits);

}  // namespace fairway
