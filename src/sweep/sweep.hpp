// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "formats/slurm_conf/slurm_conf.hpp"

namespace fairway::sweep {

inline constexpr std::size_t most_runs = 10'000;

/// One configuration with one value of each varied key.
struct Variant {
    std::string name;
    std::map<std::string, std::string> varied;
    SlurmConf conf;
};

/// Every combination of the `--config` files and the `--vary` values. The last key changes fastest.
class Sweep {
public:
    /// Reads the files. Throws `UsageError` for a bad `--vary`, and `InputError`.
    Sweep(const std::vector<std::string>& configs, const std::vector<std::string>& varies);

    [[nodiscard]] std::size_t size() const { return configs_.size() * combinations_; }
    [[nodiscard]] Variant operator[](std::size_t position) const;

    /// A few positions that together have each file with each value.
    [[nodiscard]] std::vector<std::size_t> samples() const;

    /// The ClusterName of each file that has one, in lower case and once each.
    [[nodiscard]] std::vector<std::string> cluster_names() const;

private:
    struct Axis {
        std::string key;
        /// The setting of which `key` is an entry; empty if it is a setting itself.
        std::string list;
        std::vector<std::string> values;
    };

    [[nodiscard]] static Axis parse_axis(const std::string& text);

    std::vector<SlurmConf> configs_;
    std::vector<Axis> axes_;
    std::size_t combinations_ = 1;
};

}  // namespace fairway::sweep
