// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage.hpp"

#include <algorithm>

namespace fairway::plugin {
namespace {

slurmdb_qos_rec_t* find_qos(std::uint32_t id) {
    slurmdb_qos_rec_t* found = nullptr;
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](auto& qos) {
        if (qos.id == id) found = &qos;
    });
    return found;
}

bool never_decays(const slurmdb_qos_rec_t& qos) {
    return (qos.flags & QOS_FLAG_NO_DECAY) != 0;
}

template <typename Record>
void charge_record(Record& record, const Bill& bill, double seconds) {
    seconds *= bill.usage_factor;
    record.usage_raw += seconds * bill.rate;
    record.grp_used_wall += seconds;
    for (std::size_t at = 0; at < bill.tres.size() && at < record.tres_cnt; ++at) {
        if (bill.tres[at] == 0) continue;
        record.usage_tres_raw[at] += seconds * static_cast<double>(bill.tres[at]);
    }
}

/// Calls `change(counter, amount)` for each count of running TRES-seconds that a job is in.
template <typename Change>
void change_running(const Bill& bill, Seconds remaining, Change change) {
    if (bill.association == nullptr || bill.tres.empty() || remaining <= Seconds{0}) return;
    constexpr double most_seconds = 0x1p63;
    const auto seconds = static_cast<std::uint64_t>(
        std::min(in_seconds(remaining) * bill.usage_factor, most_seconds));
    const std::size_t count = std::min<std::size_t>(bill.tres.size(), g_tres_count);
    const auto apply = [&](std::uint64_t* counters) {
        for (std::size_t at = 0; at < count; ++at) {
            if (bill.tres[at] != 0) change(counters[at], bill.tres[at] * seconds);
        }
    };
    for (auto* at = bill.association; at != nullptr; at = at->usage->parent_assoc_ptr) {
        apply(at->usage->grp_used_tres_run_secs);
    }
    for (slurmdb_qos_rec_t* const qos : {bill.qos, bill.partition_qos}) {
        if (qos == nullptr) continue;
        slurm::for_each_running_counter(*qos, bill.association->acct, bill.user_id, apply);
    }
}

}  // namespace

slurmdb_assoc_rec_t* find_association(std::uint32_t id) {
    if (id == 0 || assoc_mgr_root_assoc == nullptr) return nullptr;
    slurmdb_assoc_rec_t wanted{};
    wanted.id = id;
    slurmdb_assoc_rec_t* found = nullptr;
    assoc_mgr_fill_in_assoc(acct_db_conn, &wanted, 0, &found, /*locked=*/true);
    return found;
}

Bill bill_of(const state::Payer& payer, std::span<const std::uint64_t> tres) {
    return {.association = find_association(payer.association),
            .qos = find_qos(payer.qos),
            .partition_qos = find_qos(payer.partition_qos),
            .user_id = payer.user_id,
            .rate = payer.rate,
            .usage_factor = payer.usage_factor,
            .tres = tres};
}

Usage total_usage() {
    if (assoc_mgr_root_assoc == nullptr) return 0;
    return static_cast<Usage>(assoc_mgr_root_assoc->usage->usage_raw);
}

void charge(const Bill& bill, double decayed, double plain) {
    for (auto* at = bill.association; at != nullptr; at = at->usage->parent_assoc_ptr) {
        charge_record(*at->usage, bill, decayed);
    }
    for (slurmdb_qos_rec_t* const qos : {bill.qos, bill.partition_qos}) {
        if (qos != nullptr) charge_record(*qos->usage, bill, never_decays(*qos) ? plain : decayed);
    }
}

void decay_and_clear(std::span<slurmdb_assoc_rec_t* const> associations, double factor,
                     bool reset) {
    if (reset) factor = 0;
    const auto clear = [](std::uint64_t* counters) { std::fill_n(counters, g_tres_count, 0); };
    for (slurmdb_assoc_rec_t* const association : associations) {
        slurmdb_assoc_usage_t& usage = *association->usage;
        if (factor != 1) scale_usage_record(usage, factor);
        clear(usage.grp_used_tres_run_secs);
        // An account's leaf usage is that of its deleted children.
        if (association->leaf_usage != nullptr && association->leaf_usage != &usage) {
            scale_usage_record(*association->leaf_usage, factor);
            clear(association->leaf_usage->grp_used_tres_run_secs);
        }
    }
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](auto& qos) {
        if (reset || !never_decays(qos)) scale_usage_record(*qos.usage, factor);
        slurm::for_each_running_counter(qos, clear);
    });
}

void reserve(const Bill& bill, Seconds remaining) {
    change_running(bill, remaining,
                   [](std::uint64_t& counter, std::uint64_t amount) { counter += amount; });
}

void release(const Bill& bill, Seconds remaining) {
    change_running(bill, remaining, [](std::uint64_t& counter, std::uint64_t amount) {
        counter -= std::min(counter, amount);
    });
}

void resum_root(std::span<slurmdb_assoc_rec_t* const> associations) {
    slurmdb_assoc_rec_t* const root = assoc_mgr_root_assoc;
    if (root == nullptr) return;
    scale_usage_record(*root->usage, 0);
    if (root->leaf_usage != nullptr) add_usage_record(*root->usage, *root->leaf_usage);
    for (const slurmdb_assoc_rec_t* const association : associations) {
        if (association->usage->parent_assoc_ptr == root) {
            add_usage_record(*root->usage, *association->usage);
        }
    }
}

}  // namespace fairway::plugin
