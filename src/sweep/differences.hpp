// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "formats/slurm_conf/written.hpp"
#include "sweep/inputs.hpp"
#include "sweep/sweep.hpp"

namespace fairway::sweep {

/// The settings that are not the same in all runs of a sweep, spelt as `--vary` spells them.
class Differences {
public:
    /// Throws `InputError` for a bad slurm.conf.
    Differences(const Inputs& inputs, const Sweep& sweep);

    /// Every run has the same keys.
    [[nodiscard]] WrittenSettings of(const Variant& variant) const;

private:
    /// Indexed like `Inputs::configs` and `Inputs::accounts`.
    std::vector<WrittenSettings> configs_;
    std::vector<WrittenSettings> accounts_;
    /// The keys of `--vary` that have several values.
    std::set<std::string> varied_;
    /// How many differences between the files were too many to keep.
    std::size_t unlisted_ = 0;
};

}  // namespace fairway::sweep
