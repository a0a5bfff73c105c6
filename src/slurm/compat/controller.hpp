// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// slurmctld's own headers and symbols, and how they differ between releases.

#include <cstdint>
#include <span>

#include "slurm/compat/list.hpp"
#include "slurm/compat/slurm.hpp"

extern "C" {
#define operator slurm_operator  // NOLINT(clang-diagnostic-keyword-macro)
#include "src/common/assoc_mgr.h"
#include "src/slurmctld/slurmctld.h"
// These need the above.
#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/locks.h"
#if FAIRWAY_SLURM_SINCE(23, 2)
#include "src/interfaces/mcs.h"
#include "src/interfaces/site_factor.h"
#else
#include "src/common/site_factor.h"
#include "src/common/slurm_mcs.h"
#endif
#if FAIRWAY_SLURM_SINCE(24, 5)
#include "src/common/job_state_reason.h"
#endif
#undef operator
}

// Stock sshare loads the plugin too, and has none of these.
#pragma weak accounting_enforce
#pragma weak acct_db_conn
#pragma weak cluster_cpus
#pragma weak find_job_record
#pragma weak job_list
#pragma weak last_job_update
#pragma weak last_part_update
#pragma weak last_proc_req_start
#pragma weak lock_slurmctld
#pragma weak mcs_g_check_mcs_label
#pragma weak part_list
#pragma weak site_factor_g_set
#pragma weak site_factor_g_update
#pragma weak slurm_mcs_get_privatedata
#pragma weak slurmctld_config
#pragma weak slurmctld_diag_stats
#pragma weak slurmctld_tres_cnt
#pragma weak unlock_slurmctld
#pragma weak validate_operator
#if FAIRWAY_SLURM_SINCE(23, 2)
#pragma weak site_factor_g_fini
#pragma weak site_factor_g_init
#else
#pragma weak site_factor_plugin_fini
#pragma weak site_factor_plugin_init
#endif
#if FAIRWAY_SLURM_SINCE(24, 5)
#pragma weak acct_policy_get_acct_used_limits
#pragma weak acct_policy_get_user_used_limits
#pragma weak part_list_to_xstr
#else
#pragma weak acct_policy_job_runnable_state
#pragma weak site_factor_g_reconfig
#endif

/// What `fini` returns.
#if FAIRWAY_SLURM_SINCE(25, 11)
#define FAIRWAY_FINI_RESULT void
#else
#define FAIRWAY_FINI_RESULT int
#endif

namespace fairway::slurm {

/// Before 23.11 there is no `thread_start`: `init` is the last word before jobs run.
inline constexpr bool has_thread_start = FAIRWAY_SLURM_SINCE(23, 11);
/// From 25.11 sshare and slurmctld read the classic factor from the association.
inline constexpr bool stores_classic_factor = FAIRWAY_SLURM_SINCE(25, 11);

[[nodiscard]] inline bool in_controller() {
    void (*const volatile function)(slurmctld_lock_t) = lock_slurmctld;
    return function != nullptr;
}

[[nodiscard]] inline bool enforces_limits() {
    return (accounting_enforce & ACCOUNTING_ENFORCE_LIMITS) != 0;
}

/// The length of each array of TRES. Needs the job or the TRES lock.
[[nodiscard]] inline std::size_t tres_count() {
    return static_cast<std::size_t>(slurmctld_tres_cnt);
}

/// The number of nodes that job sizes are compared with.
[[nodiscard]] inline std::uint32_t node_count() {
#if FAIRWAY_SLURM_SINCE(23, 2)
    return static_cast<std::uint32_t>(active_node_record_count);
#else
    return static_cast<std::uint32_t>(node_record_count);
#endif
}

inline void load_site_factor() {
#if FAIRWAY_SLURM_SINCE(23, 2)
    if (site_factor_g_init() != SLURM_SUCCESS) fatal("cannot load PrioritySiteFactorPlugin");
#else
    site_factor_plugin_init();
#endif
}

inline void reconfigure_site_factor() {
#if !FAIRWAY_SLURM_SINCE(24, 5)
    site_factor_g_reconfig();
#endif
}

inline void unload_site_factor() {
#if FAIRWAY_SLURM_SINCE(23, 2)
    site_factor_g_fini();
#else
    site_factor_plugin_fini();
#endif
}

/// Takes the user lock.
[[nodiscard]] inline bool coordinates(uid_t user, char* account) {
#if FAIRWAY_SLURM_SINCE(23, 11)
    return assoc_mgr_is_user_acct_coord(acct_db_conn, user, account, false);
#else
    return assoc_mgr_is_user_acct_coord(acct_db_conn, user, account);
#endif
}

/// Whether the scheduler last passed over a job for a limit of its association or QOS.
[[nodiscard]] inline bool waits_for_limit(job_record_t& job) {
#if FAIRWAY_SLURM_SINCE(24, 5)
    return job_state_reason_check(static_cast<job_state_reason>(job.state_reason), JSR_QOS_ASSOC);
#else
    return !acct_policy_job_runnable_state(&job);
#endif
}

}  // namespace fairway::slurm
