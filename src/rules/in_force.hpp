// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "model/site_view.hpp"
#include "rules/limits.hpp"

// Which of a site's settings have an effect.

namespace fairway {

/// Whether slurmctld has loaded Fairway under the name of another plugin.
enum class StandIn : std::uint8_t {
    absent,
    present,
    /// As for a file. It is taken to have, wherever the settings allow that.
    unknown,
};

/// Whether PriorityType is priority/basic, which orders jobs by submission alone.
[[nodiscard]] bool runs_basic(const Snapshot& snapshot);
[[nodiscard]] bool runs_basic(const SiteView& site);

/// Whether PriorityType is stock's plugin, and PluginDir has a further folder to put Fairway in.
[[nodiscard]] bool has_room_for_stand_in(const Snapshot& snapshot);

/// Whether Fairway is the priority plugin, so that PriorityParameters counts.
[[nodiscard]] bool runs_fairway(const Snapshot& snapshot, StandIn stand_in);

/// False only if the site is known to have no slurmdbd.
[[nodiscard]] bool has_database(const Snapshot& snapshot);
[[nodiscard]] bool has_database(const SiteView& site);

/// Whether the source tells AccountingStorageEnforce. A controller always does. A slurm.conf that
/// has AccountingStorageType without it means Slurm's default, which enforces nothing.
[[nodiscard]] bool knows_enforcement(const Snapshot& snapshot);

/// Where that is not known, the limits that a source holds are taken to be enforced, as by `safe`.
/// A report that finds a breach then says what it assumed.
[[nodiscard]] Enforcement enforcement_in_force(const Snapshot& snapshot);

/// Whether Slurm refuses a job that has no association, and one under a QOS that its association
/// lacks. Both are true where that is not known.
[[nodiscard]] bool enforces_associations(const Snapshot& snapshot);
[[nodiscard]] bool enforces_qos(const Snapshot& snapshot);

/// Makes `snapshot.queue_rules` follow its settings. `preempts_within` is whether the cluster's
/// PreemptMode has WITHIN.
void set_queue_rules(Snapshot& snapshot, bool preempts_within);

/// The weights that count: age and fair share do not without slurmdbd.
[[nodiscard]] Weights weights_in_force(Weights configured, bool with_database);
[[nodiscard]] Weights weights_in_force(const SiteView& site);

/// The number of ranks under Fair Tree; 0 if it is not known.
[[nodiscard]] std::uint32_t ranked_users(const SiteView& site);

}  // namespace fairway
