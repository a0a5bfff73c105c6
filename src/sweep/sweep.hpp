// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "sweep/inputs.hpp"
#include "sweep/vary/keys.hpp"

namespace fairway::sweep {

inline constexpr std::size_t most_runs = 10'000;

/// One configuration and one file of accounts, with one value of each varied key.
struct Variant {
    std::string name;
    /// Positions in `Inputs::configs`, unless that is empty, and in `Inputs::accounts`.
    std::size_t config = 0;
    std::size_t accounts = 0;
    std::vector<Change> changes;
};

/// Every combination of the `--config` files, the `--from` files and the `--vary` values, in that
/// order. The last key changes fastest.
class Sweep {
public:
    struct Axis {
        VariedKey key;
        std::vector<std::string> values;
    };

    /// Reads no file. Throws `UsageError` or `InputError` for a bad `--vary`.
    Sweep(const InputFiles& files, const std::vector<std::string>& varies);

    [[nodiscard]] std::size_t size() const { return bases_ * combinations_; }
    [[nodiscard]] Variant operator[](std::size_t position) const;
    [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }

    /// A few positions that together have each pair of files with each value.
    [[nodiscard]] std::vector<std::size_t> samples() const;

private:
    std::vector<std::string> configs_;
    std::vector<std::string> accounts_;
    std::vector<Axis> axes_;
    std::size_t bases_ = 1;
    std::size_t combinations_ = 1;
};

}  // namespace fairway::sweep
