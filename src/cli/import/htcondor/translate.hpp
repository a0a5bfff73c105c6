// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/htcondor/configuration.hpp"
#include "formats/htcondor/userprio.hpp"

namespace fairway::htcondor {

/// What a configuration does not say.
struct PoolFacts {
    std::optional<std::uint32_t> cpus;
    std::string userprio_file;
    std::vector<StoredSubmitter> submitters;
};

/// The configuration at `path`, for Slurm and Fairway. Throws `InputError`, also for a value on
/// which the negotiator would not start.
[[nodiscard]] Import translate(const std::string& path, const ConfigFiles& files,
                               const PoolFacts& facts);

}  // namespace fairway::htcondor
