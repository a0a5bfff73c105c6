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

/// `key` may be cut short, as sacctmgr allows.
[[nodiscard]] DumpOption dump_option(std::string_view key, std::string_view value);

/// What a line is about, if it begins like "User - ".
[[nodiscard]] std::optional<DumpObject> dump_object(std::string_view line);

/// `line` is trimmed, and neither blank nor a comment.
[[nodiscard]] DumpLine parse_dump_line(std::string_view line);

/// A whole number; empty for -1, with which sacctmgr clears a value.
[[nodiscard]] std::optional<std::uint32_t> dump_number(const DumpOption& option);

/// An option's key as `limit_kinds` names it, but for letter case: "maxjobspu" is "maxjobsperuser".
[[nodiscard]] std::string limit_name(const std::string& key);

/// A dump has no list of its TRES, and only those of `Cluster::tres` are shown and limited.
void add_limited_tres(const Limits& limits, std::vector<std::string>& tres);

/// Applies `option` if it is one of the `Limits`.
void apply_dump_limit(const DumpOption& option, Limits& limits);

/// Applies `option` if it is Fairshare or Priority.
void apply_association_option(const DumpOption& option, Association& figures);

/// Applies `option` if a `Qos` holds it. Preempt adds to the list.
void apply_qos_option(const DumpOption& option, Qos& qos);

}  // namespace fairway
