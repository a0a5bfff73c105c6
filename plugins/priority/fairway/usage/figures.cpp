// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/figures.hpp"

#include <unordered_set>

namespace fairway::plugin {
namespace {

void add_usage_record(slurmdb_assoc_usage_t& to, const slurmdb_assoc_usage_t& from) {
    to.usage_raw += from.usage_raw;
    to.grp_used_wall += from.grp_used_wall;
    for (std::uint32_t at = 0; at < to.tres_cnt && at < from.tres_cnt; ++at) {
        to.usage_tres_raw[at] += from.usage_tres_raw[at];
    }
}

}  // namespace

state::Decay decay_terms(Seconds half_life) {
    state::Decay terms{half_life};
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const auto& qos) {
        if (never_decays(&qos)) terms.exempt_qos.push_back(qos.id);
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

void decay(slurmdb_assoc_rec_t& association, double factor) {
    if (factor == 1) return;
    scale_usage_record(*association.usage, factor);
    if (auto* const deleted = usage_of_deleted(association)) scale_usage_record(*deleted, factor);
}

void widen_usage_of_deleted(std::span<slurmdb_assoc_rec_t* const> associations) {
    std::unordered_set<const slurmdb_assoc_rec_t*> widened;
    for (slurmdb_assoc_rec_t* const association : associations) {
        const slurmdb_assoc_usage_t& whole = *association->usage;
        if (slurmdb_assoc_rec_t* const parent = whole.parent_assoc_ptr; widened.contains(parent)) {
            for (std::uint32_t at = 0; at < g_tres_count; ++at) {
                long double& left = parent->leaf_usage->usage_tres_raw[at];
                left = left - whole.usage_tres_raw[at] > 1e-6 ? left - whole.usage_tres_raw[at] : 0;
            }
        }
        slurmdb_assoc_usage_t* const narrow = usage_of_deleted(*association);
        if (narrow == nullptr || narrow->tres_cnt >= g_tres_count) continue;
        association->leaf_usage = nullptr;
        slurmdb_assoc_usage_t& wide = own_usage(*association);
        wide.usage_raw = narrow->usage_raw;
        wide.grp_used_wall = narrow->grp_used_wall;
        std::copy_n(whole.usage_tres_raw, g_tres_count, wide.usage_tres_raw);
        slurmdb_destroy_assoc_usage(narrow);
        widened.insert(association);
    }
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
