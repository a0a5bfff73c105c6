// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/restoration.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/decay.hpp"
#include "ledger/settlement.hpp"
#include "ledger/usage.hpp"
#include "ledger/usage_tables.hpp"

namespace fairway::plugin {
namespace {

/// Finds who holds a saved association's usage today.
class Heirs {
public:
    Heirs(const std::vector<state::Link>& tree, AssociationBatch associations) {
        for (const auto [child, parent] : tree) {
            if (parent != 0) parents_[child] = parent;
        }
        for (slurmdb_assoc_rec_t* const record : associations) living_[record->id] = record;
    }

    /// Null if nobody does.
    slurmdb_assoc_rec_t* operator()(std::uint32_t id) const {
        // The count only guards against links that go round in a circle.
        for (std::size_t steps = 0; steps <= parents_.size(); ++steps) {
            if (const auto found = living_.find(id); found != living_.end()) return found->second;
            const auto parent = parents_.find(id);
            if (parent == parents_.end()) break;
            id = parent->second;
        }
        return nullptr;
    }

private:
    std::unordered_map<std::uint32_t, std::uint32_t> parents_;
    std::unordered_map<std::uint32_t, slurmdb_assoc_rec_t*> living_;
};

double part_kept(const state::Period& period, HalfLife half_life) {
    return CycleSpan{period.from, period.until, period.reset_at, half_life}.kept();
}

template <typename Record>
void charge_again(Record& record, const state::Stretch& stretch, const state::Period& period,
                  HalfLife half_life) {
    const auto tres = tres_counts(stretch.payer);
    const Bill price{
        .rate = stretch.payer.rate, .usage_factor = stretch.payer.usage_factor, .tres = tres};
    const Time from = std::max(stretch.from, period.reset_at);
    charge_record(record, price,
                  accrued(1, from, stretch.mark.charged_until, period.until, half_life));
}

void restore_associations(const state::TableRecovery& saved, const Heirs& heirs,
                          AssociationBatch associations) {
    if (saved.rows) {
        for (slurmdb_assoc_rec_t* const association : associations) decay(*association, 0);
        add_usage(*saved.rows, std::cref(heirs));
    }
    for (const state::Period& period : saved.periods) {
        const HalfLife half_life{period.decay.half_life};
        const double kept = part_kept(period, half_life);
        for (slurmdb_assoc_rec_t* const association : associations) decay(*association, kept);
        for (const state::Stretch& stretch : period.charges) {
            slurmdb_assoc_rec_t* const heir = heirs(stretch.payer.association);
            if (heir != nullptr) charge_again(own_usage(*heir), stretch, period, half_life);
        }
    }
    resum(associations);
}

void restore_qos(const state::TableRecovery& saved) {
    if (saved.rows) {
        decay_qos(0, /*reset=*/true);
        add_qos_usage(*saved.rows);
    }
    for (const state::Period& period : saved.periods) {
        const auto half_life_of = [&, &exempt = period.decay.exempt_qos](std::uint32_t id) {
            const bool is_exempt = std::binary_search(exempt.begin(), exempt.end(), id);
            return is_exempt ? HalfLife{} : HalfLife{period.decay.half_life};
        };
        std::unordered_map<std::uint32_t, slurmdb_qos_usage_t*> records;
        slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](auto& qos) {
            scale_usage_record(*qos.usage, part_kept(period, half_life_of(qos.id)));
            records[qos.id] = qos.usage;
        });
        for (const state::Stretch& stretch : period.charges) {
            for (const std::uint32_t id : {stretch.payer.qos, stretch.payer.partition_qos}) {
                const auto found = records.find(id);
                if (found == records.end()) continue;
                charge_again(*found->second, stretch, period, half_life_of(id));
            }
        }
    }
}

}  // namespace

void restore_usage(const state::Restoration& saved, AssociationBatch associations) {
    restore_associations(saved.tables.associations, Heirs{saved.tree, associations}, associations);
    restore_qos(saved.tables.qos);
}

}  // namespace fairway::plugin
