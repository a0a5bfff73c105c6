// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/payers.hpp"

#include "records/job_reader.hpp"

namespace fairway::plugin {

PayerRecords payer_records(const job_record_t& job, std::uint32_t pool) {
    return {job.assoc_ptr, job.qos_ptr, partition_qos(job), job.user_id, tres_position(pool)};
}

std::span<const std::uint64_t> held_tres(const job_record_t& job) {
    const bool has_tres = job.tres_alloc_cnt != nullptr && slurm::enforces_limits();
    return {job.tres_alloc_cnt, has_tres ? slurm::tres_count() : 0};
}

slurmdb_assoc_rec_t* find_association(std::uint32_t id) {
    if (id == 0 || assoc_mgr_root_assoc == nullptr) return nullptr;
    slurmdb_assoc_rec_t wanted{};
    wanted.id = id;
    slurmdb_assoc_rec_t* found = nullptr;
    assoc_mgr_fill_in_assoc(acct_db_conn, &wanted, 0, &found, /*locked=*/true);
    return found;
}

Index tres_position(std::uint32_t id) {
    for (Index at = 0; id != 0 && at < g_tres_count; ++at) {
        if (assoc_mgr_tres_array[at]->id == id) return at;
    }
    return no_index;
}

slurmdb_qos_rec_t* PayerFinder::qos(std::uint32_t id) {
    if (id == 0) return nullptr;
    for (slurmdb_qos_rec_t* const likely : {likely_.qos, likely_.partition_qos}) {
        if (likely != nullptr && likely->id == id) return likely;
    }
    if (all_qos_.empty()) {
        slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list,
                                           [&](auto& each) { all_qos_[each.id] = &each; });
    }
    return all_qos_[id];
}

PayerRecords PayerFinder::records(const state::Payer& payer) {
    // A job can still point at an association that has just been deleted, so ask by id.
    slurmdb_assoc_rec_t* const association = find_association(payer.association);
    return {association != nullptr ? association : find_association(payer.account), qos(payer.qos),
            qos(payer.partition_qos), payer.user_id, tres_position(payer.pool)};
}

Tariff PayerFinder::tariff(const state::Payer& payer) {
    tres_.assign(g_tres_count, 0);
    for (const auto [id, count] : payer.tres) {
        if (const Index at = tres_position(id); at != no_index) tres_[at] = count;
    }
    return {payer.rate, payer.usage_factor, tres_};
}

}  // namespace fairway::plugin
