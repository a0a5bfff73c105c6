// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/settlement.hpp"

#include <algorithm>

#include "hints/prefetch.hpp"
#include "ledger/usage.hpp"

namespace fairway::plugin {

void charge_now(const state::Stretch& stretch, HalfLife half_life) {
    const auto tres = tres_counts(stretch.payer);
    charge(bill_of(stretch.payer, tres), accrued(1, stretch.length(), half_life),
           in_seconds(stretch.length()));
}

void add_ended(Dues& dues, const Ended& ended, const CycleSpan& span) {
    const state::Stretch& stretch = ended.stretch;
    const Time until = stretch.mark.charged_until;
    const Time from = std::min(std::max(stretch.from, span.reset_at), until);
    const auto tres = tres_counts(stretch.payer);
    Bill bill = bill_of(stretch.payer, tres);
    Dues::Owed owed{accrued(1, from, until, span.until, span.half_life), in_seconds(until - from)};
    if (ended.charged && !span.resets()) {
        // It is about to be decayed as if it had ended at the last cycle.
        owed = {owed.decayed - accrued(1, until - from, span.half_life) * span.kept(), 0};
        // RawUsage=0 has taken the charge, and so there is nothing to correct.
        const auto leave_out_if_reset = [](auto*& record) {
            if (record != nullptr && !has_usage(*record->usage)) record = nullptr;
        };
        leave_out_if_reset(bill.association);
        leave_out_if_reset(bill.qos);
        leave_out_if_reset(bill.partition_qos);
    }
    dues.add(bill.association != nullptr ? bill.association->id : 0, bill, owed);
}

Associations settle(Dues& dues, const CycleSpan& span, std::vector<const void*>& trail) {
    const double factor = span.kept();
    const bool is_afresh = dues.counting() == Counting::afresh;
    const auto update = [&](AssociationBatch batch) {
        for (const slurmdb_assoc_rec_t* const association : batch) {
            prefetch_tres_usage(*association->usage);
            if (dues.prefetch(association->id) || is_afresh) prefetch_counters(*association->usage);
        }
        for (slurmdb_assoc_rec_t* const association : batch) {
            decay(*association, factor);
            if (is_afresh) clear_counters(*association);
            dues.settle_own(*association);
        }
    };
    Associations associations{trail, update};
    decay_qos(factor, span.resets());
    if (is_afresh) clear_qos_counters();
    dues.settle_shared();
    return associations;
}

}  // namespace fairway::plugin
