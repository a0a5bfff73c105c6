// SPDX-License-Identifier: GPL-2.0-or-later
// What the ledger does to the usage before it charges: restoring, mending and correcting it.

#include <map>
#include <utility>
#include <vector>

#include "ledger/ledger.hpp"
#include "usage/figures.hpp"
#include "usage/restoration.hpp"

namespace fairway::plugin {

void Ledger::restore_early() {
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    if (assoc_mgr_root_assoc == nullptr) return;
    const Time now = wall_time();
    std::optional<Corrector> corrector = prepare_usage(/*was_edited=*/false, now);
    Charges none{Counting::none};
    const Associations associations = settle(none, {now, now, no_time, {}}, corrector);
    watch_.accept(associations, 1);
    resets_.accept(associations);
}

std::optional<Corrector> Ledger::prepare_usage(bool was_edited, Time now) {
    if (std::exchange(tres_count_, g_tres_count) != g_tres_count) {
        widen_usage_of_deleted(Associations{}.records());
    }
    const auto saved = std::exchange(to_restore_, std::nullopt);
    if (saved) {
        restore_usage(*saved, Associations{}.records());
        resets_.accept(saved->tree);
    }
    watch_.mend();
    const Edits edits = was_edited || saved ? resets_.look() : Edits{};
    note_edits(edits, now);
    auto correction = std::exchange(correction_, std::nullopt);
    if (!correction) return std::nullopt;
    outgoing_.refunded = std::move(correction->policy);
    outgoing_.was_corrected = true;
    return Corrector{std::move(correction->usage), edits};
}

Associations Ledger::settle(Charges& charges, const CycleSpan& span,
                            std::optional<Corrector>& corrector) {
    if (!corrector) return charges.settle(span, {});
    Associations associations =
        charges.settle(span, [&](slurmdb_assoc_rec_t& each) { corrector->correct(each); });
    corrector->settle(span.kept());
    return associations;
}

void Ledger::note_edits(const Edits& edits, Time now) {
    if (!edits.heirs.empty()) outgoing_.events.emplace_back(state::Departures{now, edits.heirs});
    for (const state::Table table : {state::Table::associations, state::Table::qos}) {
        std::map<Time, std::vector<std::uint32_t>> by_last_end;
        for (const auto& [id, last_end] : of_table(edits.reset, table))
            by_last_end[last_end].push_back(id);
        for (auto& [last_end, ids] : by_last_end) {
            // A job that had not been charged as ended pays for its time since the last cycle.
            outgoing_.events.emplace_back(state::Reset{.cause = state::ResetCause::command,
                                                       .table = table,
                                                       .ids = std::move(ids),
                                                       .boundary = clock_.decayed_to,
                                                       .at = now,
                                                       .last_end = last_end});
        }
    }
}

void Ledger::correct(state::Correction correction) {
    const OwnLock lock{mutex_};
    correction_ = std::move(correction);
}

}  // namespace fairway::plugin
