// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "simulator/scenario.hpp"
#include "sweep/inputs.hpp"
#include "sweep/sweep.hpp"

namespace fairway::sweep {

struct Setup {
    simulator::Scenario scenario;
    /// The file that has its settings.
    std::string config;
    /// Such as "maui" or "fifo".
    std::string policy;
    /// Each setting that could change a schedule and that a replay ignores.
    std::vector<std::string> not_modelled;
    std::vector<std::string> notes;
};

/// The cluster of one run. If its slurm.conf has no nodes, they are those that the trace's header
/// gives; if it has no partition, one holds them all. If the accounts have no tree, the trace's
/// users get one share each. Throws `InputError` or `UsageError`.
[[nodiscard]] Setup set_up(const Inputs& inputs, const Variant& variant);

}  // namespace fairway::sweep
