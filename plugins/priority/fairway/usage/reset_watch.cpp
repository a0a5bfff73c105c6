// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/reset_watch.hpp"

#include <algorithm>
#include <utility>

#include "usage/figures.hpp"

namespace fairway::plugin {
namespace {

bool has_dropped(double gauge, double expected) {
    return gauge < expected * (1 - 1e-9) - 1e-6;
}

double gauge_of(const std::unordered_map<std::uint32_t, double>& all, std::uint32_t id) {
    const auto found = all.find(id);
    return found != all.end() ? found->second : 0;
}

}  // namespace

void ResetWatch::accept(const Associations& associations) {
    associations.list_own_usage(associations_);
    charges_ = {};
    slurm::for_each<slurmdb_qos_rec_t>(
        assoc_mgr_qos_list, [&](const auto& qos) { qos_[qos.id] = reset_gauge(*qos.usage); });
}

void ResetWatch::accept(const std::vector<state::Link>& tree) {
    associations_.clear();
    for (const auto [child, parent] : tree) {
        if (child != 0 && parent != 0) associations_.push_back({.id = child, .parent = parent});
    }
}

void ResetWatch::expect(const PayerRecords& payer, const state::Stretch& stretch, RunTime time) {
    const auto add = [&](state::Table table, std::uint32_t id, double seconds) {
        const double gauge = (stretch.payer.rate + 1) * stretch.payer.usage_factor * seconds;
        of_table(charges_, table).push_back({id, stretch.mark.charged_until, gauge});
    };
    if (payer.association != nullptr)
        add(state::Table::associations, payer.association->id, time.decayed);
    for (const slurmdb_qos_rec_t* const qos : {payer.qos, payer.partition_qos}) {
        if (qos != nullptr)
            add(state::Table::qos, qos->id, never_decays(qos) ? time.plain : time.decayed);
    }
}

ResetWatch::Gauges ResetWatch::sums_of(std::span<const Charge> charges) {
    Gauges sums;
    for (const Charge& charge : charges) sums[charge.id] += charge.gauge;
    return sums;
}

std::map<std::uint32_t, Time> ResetWatch::last_ends_lost(std::span<const Charge> charges,
                                                         Gauges left) {
    std::map<std::uint32_t, Time> ends;
    for (const auto& [id, gauge] : left) ends[id] = no_time;
    for (auto charge = charges.rbegin(); charge != charges.rend(); ++charge) {
        const auto found = left.find(charge->id);
        if (found == left.end()) continue;
        // It is there whole or not at all, but for rounding.
        if (found->second < charge->gauge / 2)
            ends[charge->id] = std::max(ends[charge->id], charge->end);
        found->second -= charge->gauge;
    }
    return ends;
}

Edits ResetWatch::look() const {
    Edits edits;
    const state::PerTable<Gauges> charged{sums_of(charges_.associations), sums_of(charges_.qos)};
    state::PerTable<Gauges> left;
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const auto& qos) {
        const double gauge = reset_gauge(*qos.usage);
        if (has_dropped(gauge, gauge_of(qos_, qos.id) + gauge_of(charged.qos, qos.id)))
            left.qos[qos.id] = gauge;
    });
    edits.reset.qos = last_ends_lost(charges_.qos, std::move(left.qos));
    if (assoc_mgr_root_assoc == nullptr) return edits;

    Gauges living;
    living.reserve(associations_.size());
    slurm::for_each<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list, [&](const auto& it) {
        living[it.id] = it.leaf_usage != nullptr ? reset_gauge(*it.leaf_usage) : 0;
    });
    std::unordered_map<std::uint32_t, std::uint32_t> gone;
    for (const auto& [id, parent, gauge] : associations_) {
        const auto found = living.find(id);
        if (found == living.end()) {
            gone[id] = parent;
        } else if (has_dropped(found->second, gauge + gauge_of(charged.associations, id))) {
            left.associations[id] = found->second;
        }
    }
    edits.reset.associations = last_ends_lost(charges_.associations, std::move(left.associations));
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
