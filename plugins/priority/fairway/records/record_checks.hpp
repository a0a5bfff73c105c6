// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Where each kind of slurmctld's records is first met, and its size checked. A kind may first exist
// long after the start, so the guards of the locks and the entry points all call these. They cost a
// few loads once the kinds have been seen.

#include "slurm/compat/controller.hpp"

namespace fairway::plugin {

/// slurm.conf's settings, and the other records that are global variables.
void check_global_records();

/// With its details, factors and partition.
void check_job_record(const job_record_t& job);

/// With its usage; it may be null.
void check_association_record(const slurmdb_assoc_rec_t* association);

// A record from each list that the caller has locked. The caller must not be walking that list.
void check_locked_records(const slurmctld_lock_t& held);
void check_locked_records(const assoc_mgr_lock_t& held);

}  // namespace fairway::plugin
