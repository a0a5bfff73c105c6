// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_file.hpp"
#include "model/cluster.hpp"
#include "model/origins.hpp"

namespace fairway {

inline constexpr std::size_t account_dump_size_limit = 64 * mebibyte;
inline constexpr std::size_t most_dumped_associations = 1'000'000;
inline constexpr std::size_t most_dumped_qos = 10'000;

/// What `sacctmgr dump` writes, and `sacctmgr load` takes.
struct AccountDump {
    /// Its name, tree (with no usage), names, limits, defaults and QOS, and the TRES that limits
    /// name. Priority and DefaultQOS are inherited as in Slurm, and a limit stays where it is
    /// written. A QOS with no line of its own is not `defined`.
    Cluster cluster;
    /// The QOS with `PreemptMode=within`.
    std::vector<Index> preempt_within;
    /// Of the associations and QOS.
    Origins origins;
    /// Options that no known Slurm has. They are skipped, since a newer one may.
    std::vector<Written> unknown_options;
};

/// Whether some line begins like `Cluster - `, `Parent - `, `Account - `, `User - ` or `QOS - `.
[[nodiscard]] bool looks_like_account_dump(std::string_view text);

/// Reads clean text. Throws `InputError`.
[[nodiscard]] AccountDump parse_account_dump(std::string_view text, const std::string& file);

}  // namespace fairway
