// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "base/input_error.hpp"
#include "formats/slurm_conf/slurm_conf.hpp"

namespace fairway {

/// What keeps slurmctld from starting, although its meaning is plain enough for `describe_site`.
/// It covers the settings that lint reads, and is empty for a report of a running controller.
[[nodiscard]] std::vector<InputError> refusals_of(const SlurmConf& conf);

}  // namespace fairway
