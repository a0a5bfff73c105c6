// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

namespace fairway::plugin {

/// Points jobs and partitions at the associations and QOS that slurmctld has now, without reading
/// the ones that they pointed at. Needs the job and partition write locks.
///
/// When a reconfigure fails, the old process frees all of those, loads them afresh, and calls
/// `init` again. It leaves the pointers to another thread, which may come after our first cycle,
/// waits for slurmdbd, and is not started at all if there are no jobs. From 25.11.2 slurmctld sees
/// to the jobs itself, but not to the partitions.
void relink_accounts();

}  // namespace fairway::plugin
