// SPDX-License-Identifier: GPL-2.0-or-later
#include "settlement.hpp"

#include <algorithm>

#include "prefetch.hpp"
#include "usage.hpp"

namespace fairway::plugin {

void add_ended(Dues& dues, const Ended& ended, const CycleSpan& span) {
    const state::Stretch& stretch = ended.stretch;
    const Time until = stretch.mark.charged_until;
    const Time from = std::min(std::max(ended.from, span.reset_at), until);
    const Bill bill = bill_of(stretch.payer, stretch.tres);
    const double owed = accrued(1, from, until, span.until, span.half_life);
    if (!ended.charged || span.resets()) {
        dues.add(stretch.payer.association, bill, {owed, in_seconds(until - from)});
    } else if (bill.association != nullptr && bill.association->usage->usage_raw > 0) {
        // It is about to be decayed as if it had ended at the last cycle.
        const double kept = remaining_after(span.until - span.from, span.half_life);
        dues.add(stretch.payer.association, bill,
                 {owed - accrued(1, until - from, span.half_life) * kept, 0});
    }
}

Associations settle(Dues& dues, const CycleSpan& span, std::vector<const void*>& trail) {
    const double factor =
        span.resets() ? 0 : remaining_after(span.until - span.from, span.half_life);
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
