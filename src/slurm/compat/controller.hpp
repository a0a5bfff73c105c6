// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// slurmctld's own headers and symbols, and how they differ between releases.

#include <cstdint>
#include <span>

#include "slurm/compat/list.hpp"
#include "slurm/compat/priority_interface.hpp"
#include "slurm/compat/slurm.hpp"

extern "C" {
#define operator slurm_operator
#include "src/common/assoc_mgr.h"
#include "src/slurmctld/slurmctld.h"
// These need the above.
#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/locks.h"
#if __has_include("src/interfaces/mcs.h")
#include "src/interfaces/mcs.h"
#include "src/interfaces/site_factor.h"
#else
#include "src/common/site_factor.h"
#include "src/common/slurm_mcs.h"
#endif
#undef operator
}

// Stock sshare loads the plugin too, and has none of these.
#pragma weak accounting_enforce
#pragma weak acct_db_conn
#pragma weak acct_policy_get_acct_used_limits
#pragma weak acct_policy_get_user_used_limits
#pragma weak cluster_cpus
#pragma weak find_job_record
#pragma weak job_list
#pragma weak last_job_update
#pragma weak last_part_update
#pragma weak last_proc_req_start
#pragma weak lock_slurmctld
#pragma weak mcs_g_check_mcs_label
#pragma weak part_list
#pragma weak queue_job_scheduler
#pragma weak site_factor_g_set
#pragma weak site_factor_g_update
#pragma weak slurm_mcs_get_privatedata
#pragma weak slurmctld_config
#pragma weak slurmctld_diag_stats
#pragma weak slurmctld_tres_cnt
#pragma weak unlock_slurmctld
#pragma weak validate_operator

// Only some releases have these, and in the others their address is null.
// NOLINTBEGIN(readability-inconsistent-declaration-*)
extern "C" {
[[gnu::weak]] extern int active_node_record_count;
[[gnu::weak]] char* part_list_to_xstr(fairway::slurm::RawList*);
[[gnu::weak]] int site_factor_g_fini();
[[gnu::weak]] int site_factor_g_init();
[[gnu::weak]] void site_factor_g_reconfig();
[[gnu::weak]] int site_factor_plugin_fini();
[[gnu::weak]] int site_factor_plugin_init();
}
// NOLINTEND(readability-inconsistent-declaration-*)

namespace fairway::slurm {

/// From 23.11 a reconfigure starts a new process. If that fails, the old one starts over, with the
/// jobs and partitions that it has, and calls `init` under its write locks.
inline constexpr bool starts_over_after_failure = FAIRWAY_SLURM_SINCE(23, 11);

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
    if (&active_node_record_count == nullptr) return static_cast<std::uint32_t>(node_record_count);
    // In 23.02 each reconfigure counts all the nodes again, on top of the last count.
    if (!FAIRWAY_SLURM_SINCE(23, 11)) return xhash_count(node_hash_table);
    return static_cast<std::uint32_t>(active_node_record_count);
}

inline void load_site_factor() {
    if (site_factor_plugin_init != nullptr) {
        site_factor_plugin_init();
    } else if (site_factor_g_init() != SLURM_SUCCESS) {
        fatal("cannot load PrioritySiteFactorPlugin");
    }
}

inline void reconfigure_site_factor() {
    if (site_factor_g_reconfig != nullptr) site_factor_g_reconfig();
}

inline void unload_site_factor() {
    site_factor_plugin_fini != nullptr ? site_factor_plugin_fini() : site_factor_g_fini();
}

/// Takes the user lock.
template <typename Name>
[[nodiscard]] bool coordinates(uid_t user, Name* account) {
    if constexpr (requires { assoc_mgr_is_user_acct_coord(acct_db_conn, user, account); }) {
        return assoc_mgr_is_user_acct_coord(acct_db_conn, user, account);
    } else {
        return assoc_mgr_is_user_acct_coord(acct_db_conn, user, account, /*is_locked=*/false);
    }
}

}  // namespace fairway::slurm
