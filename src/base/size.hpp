// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fairway {

/// What a number with no suffix counts, and the result too.
enum class SizeUnit : std::uint8_t { one, megabyte };

/// Slurm counts memory and burst buffers in megabytes.
[[nodiscard]] SizeUnit tres_base_unit(std::string_view name);

struct Measure {
    double number = 0;
    /// How many of the base unit make one of the unit that was written.
    double unit = 1;
};

/// A number with an optional K, M, G, T or P, each 1024 times the last, in any letter case and
/// with an optional B or iB.
[[nodiscard]] std::optional<Measure> parse_measure(std::string_view text, SizeUnit base);

/// The same in whole base units, rounded up as sbatch rounds --mem. Empty if it is negative, or
/// has a suffix or a fraction and reaches 2^63.
[[nodiscard]] std::optional<std::uint64_t> parse_size(std::string_view text, SizeUnit base);

}  // namespace fairway
