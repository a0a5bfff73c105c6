// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/reset_watch.hpp"

#include "usage/figures.hpp"

namespace fairway::plugin {
namespace {

bool has_dropped(long double usage, Usage expected) {
    return usage < expected * (1 - 1e-9) - 1e-6;
}

Usage usage_or_none(const std::unordered_map<std::uint32_t, Usage>& all, std::uint32_t id) {
    const auto found = all.find(id);
    return found != all.end() ? found->second : 0;
}

}  // namespace

void ResetWatch::accept(const Associations& associations) {
    associations.list_own_usage(associations_);
    expected_.associations.clear();
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const auto& qos) {
        expected_.qos[qos.id] = static_cast<Usage>(qos.usage->usage_raw);
    });
}

void ResetWatch::accept(const std::vector<state::Link>& tree) {
    associations_.clear();
    for (const auto [child, parent] : tree) {
        if (child != 0 && parent != 0) associations_.push_back({.id = child, .parent = parent});
    }
}

void ResetWatch::expect(const PayerRecords& payer, Usage decayed, Usage plain) {
    if (payer.association != nullptr) expected_.associations[payer.association->id] += decayed;
    for (const slurmdb_qos_rec_t* const qos : {payer.qos, payer.partition_qos}) {
        if (qos != nullptr) expected_.qos[qos->id] += never_decays(qos) ? plain : decayed;
    }
}

Edits ResetWatch::look() const {
    Edits edits;
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const auto& qos) {
        if (has_dropped(qos.usage->usage_raw, usage_or_none(expected_.qos, qos.id))) {
            edits.reset.qos.push_back(qos.id);
        }
    });
    if (assoc_mgr_root_assoc == nullptr) return edits;

    std::unordered_map<std::uint32_t, long double> living;
    living.reserve(associations_.size());
    slurm::for_each<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list, [&](const auto& it) {
        living[it.id] = it.leaf_usage != nullptr ? it.leaf_usage->usage_raw : 0;
    });
    std::unordered_map<std::uint32_t, std::uint32_t> gone;
    for (const auto& [id, parent, usage] : associations_) {
        const auto found = living.find(id);
        if (found == living.end()) {
            gone[id] = parent;
        } else if (has_dropped(found->second, usage + usage_or_none(expected_.associations, id))) {
            edits.reset.associations.push_back(id);
        }
    }
    for (auto [id, heir] : gone) {
        // The count only guards against links that go round in a circle.
        for (std::size_t steps = 0; steps < gone.size() && gone.contains(heir); ++steps) {
            heir = gone.at(heir);
        }
        edits.heirs.push_back({.child = id, .parent = heir});
    }
    return edits;
}

}  // namespace fairway::plugin
