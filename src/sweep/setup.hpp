// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "formats/slurm_conf/slurm_conf.hpp"
#include "model/trace.hpp"
#include "simulator/scenario.hpp"
#include "sources/files.hpp"

namespace fairway::sweep {

struct Setup {
    simulator::Scenario scenario;
    /// Such as "maui" or "fifo".
    std::string policy;
    /// Each setting that could change a schedule and that a replay ignores.
    std::vector<std::string> not_modelled;
    std::vector<std::string> notes;
};

/// The cluster that `conf` describes. If it has no nodes, they are those that the trace's header
/// gives; if it has no partition, one holds them all. If `accounts` has no tree, the trace's users
/// get one share each. Throws `InputError`.
[[nodiscard]] Setup set_up(SlurmConf conf, const SavedAccounts& accounts, const Trace& trace);

}  // namespace fairway::sweep
