// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "records/associations.hpp"
#include "state/recovery.hpp"

namespace fairway::plugin {

/// Brings Slurm's usage to where it stood at the end of the journal. Associations may have moved
/// since, and the usage of one that has been deleted goes to the nearest account above it, as it
/// does under a running slurmctld. Needs the locks `write_usage`.
void restore_usage(const state::Restoration& saved, AssociationRecords associations);

}  // namespace fairway::plugin
