// SPDX-License-Identifier: GPL-2.0-or-later
#include "records/relink.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "records/locks.hpp"

namespace fairway::plugin {
namespace {

/// The associations and QOS as they are now. It is good while they stay locked.
class CurrentAccounts {
public:
    CurrentAccounts() {
        slurm::for_each<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list,
                                             [&](auto& each) { associations_[each.id] = &each; });
        slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](auto& each) {
            qos_by_id_[each.id] = qos_by_name_[lower_case(each.name)] = &each;
        });
    }

    // A record that has gone meanwhile becomes null.

    void relink(job_record_t& job) {
        if (job.assoc_ptr != nullptr) job.assoc_ptr = associations_[job.assoc_id];
        if (job.qos_ptr != nullptr) job.qos_ptr = qos_by_id_[job.qos_id];
        relink_choices(job);
    }

    void relink(part_record_t& partition) {
        if (partition.qos_ptr != nullptr) partition.qos_ptr = qos(text_of(partition.qos_char));
    }

private:
    slurmdb_qos_rec_t* qos(std::string_view name) { return qos_by_name_[lower_case(name)]; }

    /// Slurm keeps a job's several QOS in order of falling priority.
    void relink_choices([[maybe_unused]] auto& job) {
        if constexpr (requires { job.qos_list; }) {
            if (job.qos_list == nullptr) return;
            std::vector<slurmdb_qos_rec_t*> choices;
            for (const std::string_view name : split(text_of(job.details->qos_req), ',')) {
                if (auto* const choice = qos(name)) choices.push_back(choice);
            }
            std::stable_sort(choices.begin(), choices.end(),
                             [](auto* a, auto* b) { return a->priority > b->priority; });
            list_flush(job.qos_list);
            for (auto* const choice : choices) list_append(job.qos_list, choice);
        }
    }

    std::unordered_map<std::uint32_t, slurmdb_assoc_rec_t*> associations_;
    std::unordered_map<std::uint32_t, slurmdb_qos_rec_t*> qos_by_id_;
    std::unordered_map<std::string, slurmdb_qos_rec_t*> qos_by_name_;
};

}  // namespace

void relink_accounts() {
    check_locked_records(read_jobs);
    const AccountsLock accounts{read_accounts};
    CurrentAccounts current;
    slurm::for_each<job_record_t>(job_list, [&](auto& job) { current.relink(job); });
    slurm::for_each<part_record_t>(part_list, [&](auto& partition) { current.relink(partition); });
}

}  // namespace fairway::plugin
