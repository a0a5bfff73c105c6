// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/size.hpp"
#include "model/cluster.hpp"
#include "model/resources/node.hpp"

// The values of slurm.conf, read as Slurm reads them. A function that cannot use its text throws
// `std::invalid_argument`, with a cause and cure that lack the key, file and line.

namespace fairway {

inline constexpr std::size_t most_tres = 256;

/// A whole number up to `largest`. As in Slurm, a leading 0 means octal and 0x hexadecimal, a
/// final k multiplies by 1024 unless the number has 16 bits, and UNLIMITED is `largest`.
[[nodiscard]] std::uint64_t slurm_number(
    std::string_view text, std::uint64_t largest = std::numeric_limits<std::uint32_t>::max());

/// `parse_size`.
[[nodiscard]] std::uint64_t slurm_amount(std::string_view text, SizeUnit base);

/// `parse_slurm_time`, rounded up to whole minutes as slurm.conf's times are.
[[nodiscard]] Seconds slurm_minutes(std::string_view text);

[[nodiscard]] bool slurm_boolean(std::string_view text);

/// The entries of a comma-separated list, trimmed, without the empty ones.
[[nodiscard]] std::vector<std::string_view> list_entries(std::string_view list);

/// Whether a list has the entry `word` or `word=…`, in any letter case.
[[nodiscard]] bool list_has(std::string_view list, std::string_view word);

/// The words that PriorityFlags takes.
[[nodiscard]] const std::vector<std::string>& priority_flag_names();

/// Like Slurm, it looks for each flag anywhere in the text and ignores the rest.
[[nodiscard]] PriorityFlags parse_priority_flags(std::string_view text);

struct GresEntry {
    /// Its name and type are in lower case.
    Gres gres;
    /// False for `no_consume`: jobs can ask for it, and never use it up.
    bool consumable = true;
};

/// A node's `Gres=` or `GresUsed=`: entries of NAME[:TYPE][:no_consume][:COUNT]. What Slurm adds in
/// brackets, as in "gpu:2(IDX:0,3)", is skipped.
[[nodiscard]] std::vector<GresEntry> parse_gres(std::string_view list);

/// The position of `name` in `tres`, in any letter case; it is added if it is not there.
Index find_or_add_tres(std::vector<std::string>& tres, std::string_view name);

/// The same for a QOS.
Index find_or_add_qos(std::vector<Qos>& all, std::string_view name);

/// PriorityWeightTRES or TRESBillingWeights, such as "CPU=1,Mem=0.25G,GRES/gpu=2". The result is
/// indexed like `tres`, per MB for memory, and empty for an empty text. Names that `tres` lacks are
/// added to it.
[[nodiscard]] std::vector<double> parse_tres_weights(std::string_view text,
                                                     std::vector<std::string>& tres);

}  // namespace fairway
