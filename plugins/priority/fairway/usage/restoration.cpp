// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/restoration.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "usage/figures.hpp"
#include "usage/payers.hpp"
#include "usage/tables.hpp"

namespace fairway::plugin {
namespace {

/// Finds who holds a saved association's usage today.
class Successors {
public:
    Successors(const std::vector<state::Link>& tree, AssociationRecords associations) {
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

CycleSpan span_of(const state::Period& period, bool decays) {
    return {period.from, period.until, period.reset_at,
            decays ? HalfLife{period.decay.half_life} : HalfLife{}};
}

/// Returns the billed usage.
template <typename Record>
Usage charge_again(Record& record, const state::Stretch& stretch, const CycleSpan& span) {
    UsageBook cost{1, g_tres_count};
    cost.charge(0, PayerFinder{}.tariff(stretch.payer),
                span.counted(stretch.from, stretch.mark.charged_until).decayed);
    add_figures(record, cost.row(0));
    return cost.row(0)[UsageBook::usage_column];
}

void restore_associations(const state::TableRecovery& saved, const Successors& successors,
                          AssociationRecords associations) {
    if (saved.rows) {
        for (slurmdb_assoc_rec_t* const association : associations) decay(*association, 0);
        add_usage(*saved.rows, std::cref(successors));
    }
    for (const state::Period& period : saved.periods) {
        const CycleSpan span = span_of(period, /*decays=*/true);
        for (slurmdb_assoc_rec_t* const association : associations)
            decay(*association, span.kept());
        for (const state::Stretch& stretch : period.charges) {
            slurmdb_assoc_rec_t* const payer = successors(stretch.payer.association);
            if (payer == nullptr) continue;
            slurmdb_assoc_usage_t& usage = own_usage(*payer);
            add_pool_usage(usage, tres_position(stretch.payer.pool),
                           charge_again(usage, stretch, span));
        }
    }
    resum(associations);
}

void restore_qos(const state::TableRecovery& saved) {
    if (saved.rows) {
        slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list,
                                           [](auto& qos) { scale_usage_record(*qos.usage, 0); });
        add_qos_usage(*saved.rows);
    }
    PayerFinder finder;
    for (const state::Period& period : saved.periods) {
        const auto span_for = [&, &exempt = period.decay.exempt_qos](std::uint32_t id) {
            return span_of(period, !std::binary_search(exempt.begin(), exempt.end(), id));
        };
        slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](auto& qos) {
            scale_usage_record(*qos.usage, span_for(qos.id).kept());
        });
        for (const state::Stretch& stretch : period.charges) {
            for (const std::uint32_t id : {stretch.payer.qos, stretch.payer.partition_qos}) {
                slurmdb_qos_rec_t* const qos = finder.qos(id);
                if (qos != nullptr) charge_again(*qos->usage, stretch, span_for(id));
            }
        }
    }
}

}  // namespace

void restore_usage(const state::Restoration& saved, AssociationRecords associations) {
    restore_associations(saved.tables.associations, Successors{saved.tree, associations},
                         associations);
    restore_qos(saved.tables.qos);
}

}  // namespace fairway::plugin
