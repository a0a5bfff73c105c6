// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/usage.hpp"

#include <algorithm>

#include "records/job_reader.hpp"

namespace fairway::plugin {
namespace {

void clear(std::uint64_t* counters, std::uint32_t count) {
    // Most are 0 already, and a write would send them back to memory.
    std::uint64_t any = 0;
    for (std::uint32_t at = 0; at < count; ++at) any |= counters[at];
    if (any != 0) std::fill_n(counters, count, 0);
}

/// The usage of an account's deleted children, or null. Slurm does not widen that record when a
/// TRES is added.
slurmdb_assoc_usage_t* usage_of_deleted(const slurmdb_assoc_rec_t& association) {
    return association.leaf_usage != association.usage ? association.leaf_usage : nullptr;
}

void take_off(std::uint64_t* counters, const Bill& bill, std::uint64_t seconds) {
    for (std::size_t at = 0; at < bill.tres.size() && at < g_tres_count; ++at) {
        counters[at] -= std::min(counters[at], limited_count(bill.tres, at) * seconds);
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

slurmdb_qos_rec_t* find_qos(std::uint32_t id) {
    slurmdb_qos_rec_t* found = nullptr;
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](auto& qos) {
        if (qos.id == id) found = &qos;
    });
    return found;
}

Index tres_position(std::uint32_t id) {
    for (Index at = 0; at < g_tres_count; ++at) {
        if (assoc_mgr_tres_array[at]->id == id) return at;
    }
    return no_index;
}

std::vector<std::uint64_t> tres_counts(const state::Payer& payer) {
    std::vector<std::uint64_t> counts(payer.tres.empty() ? 0 : g_tres_count);
    for (const auto [id, count] : payer.tres) {
        if (const Index at = tres_position(id); at != no_index) counts[at] = count;
    }
    return counts;
}

Bill bill_of(const state::Payer& payer, std::span<const std::uint64_t> tres) {
    slurmdb_assoc_rec_t* const association = find_association(payer.association);
    return {.association = association != nullptr ? association : find_association(payer.account),
            .qos = find_qos(payer.qos),
            .partition_qos = find_qos(payer.partition_qos),
            .user_id = payer.user_id,
            .rate = payer.rate,
            .usage_factor = payer.usage_factor,
            .tres = tres};
}

Bill bill_of(const job_record_t& job, BillingRate rate) {
    const bool has_tres = job.tres_alloc_cnt != nullptr && slurm::enforces_limits();
    return {.association = job.assoc_ptr,
            .qos = job.qos_ptr,
            .partition_qos = partition_qos(job),
            .user_id = job.user_id,
            .rate = rate,
            .usage_factor = usage_factor(job),
            .tres = {job.tres_alloc_cnt, has_tres ? slurm::tres_count() : 0}};
}

state::Decay decay_terms(Seconds half_life) {
    state::Decay terms{half_life};
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const auto& qos) {
        if (never_decays(qos)) terms.exempt_qos.push_back(qos.id);
    });
    std::sort(terms.exempt_qos.begin(), terms.exempt_qos.end());
    return terms;
}

slurmdb_assoc_usage_t& own_usage(slurmdb_assoc_rec_t& association) {
    if (association.leaf_usage == nullptr) {
        association.leaf_usage = slurmdb_create_assoc_usage(static_cast<int>(g_tres_count));
    }
    return *association.leaf_usage;
}

Usage total_usage() {
    if (assoc_mgr_root_assoc == nullptr) return 0;
    return static_cast<Usage>(assoc_mgr_root_assoc->usage->usage_raw);
}

void charge(const Bill& bill, double decayed, double plain) {
    if (bill.association != nullptr && bill.association->user == nullptr) {
        charge_record(own_usage(*bill.association), bill, decayed);
    }
    for (auto* at = bill.association; at != nullptr; at = at->usage->parent_assoc_ptr) {
        charge_record(*at->usage, bill, decayed);
    }
    for (slurmdb_qos_rec_t* const qos : {bill.qos, bill.partition_qos}) {
        if (qos != nullptr) charge_record(*qos->usage, bill, never_decays(*qos) ? plain : decayed);
    }
}

void decay(slurmdb_assoc_rec_t& association, double factor) {
    if (factor == 1) return;
    scale_usage_record(*association.usage, factor);
    if (auto* const deleted = usage_of_deleted(association)) scale_usage_record(*deleted, factor);
}

void decay_qos(double factor, bool reset) {
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](auto& qos) {
        if (reset || !never_decays(qos)) scale_usage_record(*qos.usage, factor);
    });
}

void clear_counters(slurmdb_assoc_rec_t& association) {
    clear(association.usage->grp_used_tres_run_secs, g_tres_count);
    if (auto* const deleted = usage_of_deleted(association)) {
        clear(deleted->grp_used_tres_run_secs, deleted->tres_cnt);
    }
}

void clear_qos_counters() {
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [](auto& qos) {
        slurm::for_each_running_counter(
            qos, [](std::uint64_t* counters) { clear(counters, g_tres_count); });
    });
}

std::uint64_t running_seconds(const Bill& bill, Seconds remaining) {
    if (bill.association == nullptr || bill.tres.empty() || remaining <= Seconds{0}) return 0;
    constexpr double most_seconds = 0x1p62;
    return static_cast<std::uint64_t>(
        std::min(in_seconds(remaining) * bill.usage_factor, most_seconds));
}

void release(const Bill& bill, Seconds remaining) {
    const std::uint64_t seconds = running_seconds(bill, remaining);
    if (seconds == 0) return;
    for (auto* at = bill.association; at != nullptr; at = at->usage->parent_assoc_ptr) {
        take_off(at->usage->grp_used_tres_run_secs, bill, seconds);
    }
    release_qos(bill, bill.qos, remaining);
    release_qos(bill, bill.partition_qos, remaining);
}

void release_qos(const Bill& bill, slurmdb_qos_rec_t* qos, Seconds remaining) {
    const std::uint64_t seconds = running_seconds(bill, remaining);
    if (qos == nullptr || seconds == 0) return;
    take_off(qos->usage->grp_used_tres_run_secs, bill, seconds);
    slurm::for_each_payer_counter(
        *qos, *bill.association, bill.user_id,
        [&](std::uint64_t* counters) { take_off(counters, bill, seconds); });
}

void resum(std::span<slurmdb_assoc_rec_t* const> associations) {
    for (slurmdb_assoc_rec_t* const association : associations) {
        if (association->user != nullptr) continue;
        scale_usage_record(*association->usage, 0);
        if (const auto* const deleted = usage_of_deleted(*association)) {
            add_usage_record(*association->usage, *deleted);
        }
    }
    for (std::size_t at = associations.size(); at-- > 0;) {
        const slurmdb_assoc_usage_t& usage = *associations[at]->usage;
        if (usage.parent_assoc_ptr != nullptr)
            add_usage_record(*usage.parent_assoc_ptr->usage, usage);
    }
}

}  // namespace fairway::plugin
