// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// A QOS's counters of running TRES-seconds. From 24.05 it has them for each user and account too.
// Each `visit` takes a `std::uint64_t*`, to one counter for each TRES.

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "slurm/compat/controller.hpp"
#include "slurm/compat/record_size.hpp"

namespace fairway::slurm {

template <typename Used>
concept CountsRunningSeconds = requires(Used used) {
    used.tres_run_secs;
};
inline constexpr bool has_payer_counters = CountsRunningSeconds<slurmdb_used_limits_t>;

/// Those of one user or account; null in a release that has none.
template <typename Used>
[[nodiscard]] std::uint64_t* running_counters([[maybe_unused]] Used& used) {
    if constexpr (CountsRunningSeconds<Used>) {
        check_size("QOS user and account", &used);
        return used.tres_run_secs;
    } else {
        return nullptr;
    }
}

/// Visits all of them.
template <typename Visit>
void for_each_running_counter(slurmdb_qos_rec_t& qos, Visit visit) {
    visit(qos.usage->grp_used_tres_run_secs);
    if (!has_payer_counters) return;
    for (RawList* const list : {qos.usage->acct_limit_list, qos.usage->user_limit_list}) {
        for_each<slurmdb_used_limits_t>(list, [&](auto& used) { visit(running_counters(used)); });
    }
}

/// Finds those of one account and of one user. It is good while the QOS stay locked.
class PayerCounters {
public:
    explicit PayerCounters(slurmdb_qos_rec_t& qos) : usage_(qos.usage) {}

    template <typename Visit>
    void visit(const slurmdb_assoc_rec_t& association, std::uint32_t user, Visit visit) {
        if (!has_payer_counters) return;
        // Slurm searches its lists item by item, which is quickest for one job but not for many.
        if (++visits_ == 2) index();
        const auto of_account =
            association.acct != nullptr ? accounts_.find(association.acct) : accounts_.end();
        const auto of_user = users_.find(user);
        if (of_account != accounts_.end() && of_user != users_.end()) {
            visit(of_account->second);
            visit(of_user->second);
            return;
        }
        visit(running_counters(
            *acct_policy_get_acct_used_limits(&usage_->acct_limit_list, association.acct)));
        visit(running_counters(*acct_policy_get_user_used_limits(&usage_->user_limit_list, user)));
    }

private:
    void index() {
        for_each<slurmdb_used_limits_t>(usage_->acct_limit_list, [&](auto& used) {
            if (used.acct != nullptr) accounts_.emplace(used.acct, running_counters(used));
        });
        for_each<slurmdb_used_limits_t>(usage_->user_limit_list, [&](auto& used) {
            users_.emplace(used.uid, running_counters(used));
        });
    }

    slurmdb_qos_usage_t* usage_;
    std::size_t visits_ = 0;
    std::unordered_map<std::string_view, std::uint64_t*> accounts_;
    std::unordered_map<std::uint32_t, std::uint64_t*> users_;
};

}  // namespace fairway::slurm
