// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// A QOS's counters of running TRES-seconds. From 24.05 it has them for each user and account too.
// Each `visit` takes a `std::uint64_t*`, to one counter for each TRES.

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "slurm/compat/controller.hpp"

namespace fairway::slurm {

/// Visits all of them.
template <typename Visit>
void for_each_running_counter(slurmdb_qos_rec_t& qos, Visit visit) {
    visit(qos.usage->grp_used_tres_run_secs);
#if FAIRWAY_SLURM_SINCE(24, 5)
    for (RawList* const list : {qos.usage->acct_limit_list, qos.usage->user_limit_list}) {
        for_each<slurmdb_used_limits_t>(list, [&](auto& used) { visit(used.tres_run_secs); });
    }
#endif
}

/// Visits those of one account and of one user, which Slurm searches for one by one.
template <typename Visit>
void for_each_payer_counter([[maybe_unused]] slurmdb_qos_rec_t& qos,
                            [[maybe_unused]] const slurmdb_assoc_rec_t& association,
                            [[maybe_unused]] std::uint32_t user, [[maybe_unused]] Visit visit) {
#if FAIRWAY_SLURM_SINCE(24, 5)
    visit(acct_policy_get_acct_used_limits(&qos.usage->acct_limit_list, association.acct)
              ->tres_run_secs);
    visit(acct_policy_get_user_used_limits(&qos.usage->user_limit_list, user)->tres_run_secs);
#endif
}

/// The same for many jobs, without the searches. It is good while the QOS stay locked.
class PayerCounters {
public:
    explicit PayerCounters(slurmdb_qos_rec_t& qos) : qos_(&qos) {
#if FAIRWAY_SLURM_SINCE(24, 5)
        for_each<slurmdb_used_limits_t>(qos.usage->acct_limit_list, [&](auto& used) {
            if (used.acct != nullptr) accounts_.emplace(used.acct, used.tres_run_secs);
        });
        for_each<slurmdb_used_limits_t>(qos.usage->user_limit_list, [&](auto& used) {
            users_.emplace(used.uid, used.tres_run_secs);
        });
#endif
    }

    template <typename Visit>
    void visit(const slurmdb_assoc_rec_t& association, std::uint32_t user, Visit visit) const {
        if (!users_.empty() && association.acct != nullptr) {
            const auto of_account = accounts_.find(association.acct);
            const auto of_user = users_.find(user);
            if (of_account != accounts_.end() && of_user != users_.end()) {
                visit(of_account->second);
                visit(of_user->second);
                return;
            }
        }
        for_each_payer_counter(*qos_, association, user, visit);
    }

private:
    slurmdb_qos_rec_t* qos_;
    std::unordered_map<std::string_view, std::uint64_t*> accounts_;
    std::unordered_map<std::uint32_t, std::uint64_t*> users_;
};

}  // namespace fairway::slurm
