// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "formats/slurm_conf/slurm_conf.hpp"
#include "model/snapshot.hpp"

// Names what a source has that could change a schedule, and that a replay ignores. The cluster-wide
// settings are named by simulator/scheduler_settings.hpp.

namespace fairway::sweep {

/// The keys of nodes and partitions for which the model has no member.
void name_unread_keys(const SlurmConf& conf, std::vector<std::string>& left_out);

/// The restrictions of partitions, and the options of QOS.
void name_ignored_rules(const Snapshot& site, std::vector<std::string>& left_out);

/// See `AccountDump::unknown_options`.
void name_unknown_options(const std::vector<Written>& options, std::vector<std::string>& left_out);

}  // namespace fairway::sweep
