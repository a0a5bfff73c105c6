// SPDX-License-Identifier: GPL-2.0-or-later

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/wording.hpp"
#include "state/changes/own_usage.hpp"
#include "state/changes/planning.hpp"

namespace fairway::state {
namespace {

/// A smaller part of a run is rounding.
constexpr double least_part = 1e-9;

/// Refunds runs one after another, each from what the ones before have left.
class RefundPlanner {
public:
    RefundPlanner(const Grounds& grounds, ChangeKind kind)
        : log_(grounds.log),
          usage_{{grounds.reading, Table::associations}, {grounds.reading, Table::qos}},
          plan_{.change = {.kind = kind,
                           .as_of = grounds.reading.at,
                           .basis = {.as_of = log_.timeline().recounted_at()}}} {}

    void add(EndedRun run, PriceSource price, double target) {
        const auto refunded_in = [&](const RefundIndex& index) {
            return index.refunded(run.job, run.start, run.end);
        };
        // A run that is named twice counts once.
        if (planned_.knows(run.job, run.start, run.end)) return;
        const bool is_known = log_.refunds().knows(run.job, run.start, run.end);
        RunChange part{.before = is_known ? refunded_in(log_.refunds()) : run.noted,
                       .price = price};
        for (EarlierPrice& each : run.earlier) find_heir(each.payer, run.end);
        find_heir(run.payer, run.end);
        part.run = std::move(run);
        if (target - part.before > least_part) {
            part.fraction = target - part.before;
            take(part);
            plan_.has_effect = true;
        }
        planned_.add(part);
        plan_.change.runs.push_back(std::move(part));
    }

    [[nodiscard]] PlannedChange finish() && {
        if (short_runs_ > 0) {
            plan_.notes.push_back(fmt::format(
                "For {}, less usage was left than was to be taken off. Nothing goes below zero.",
                counted(short_runs_, "run")));
        }
        return std::move(plan_);
    }

private:
    /// For a user who was deleted before the record began.
    void find_heir(Payer& payer, Time end) const {
        const std::uint32_t holder = log_.timeline().holder(payer.association, end);
        if (!usage_.associations.knows(holder)) payer.association = payer.account;
    }

    void take(RunChange& part) {
        bool falls_short = false;
        for (Posting& posting : log_.timeline().weigh(part.run, plan_.change.as_of)) {
            OwnUsage& usage = of_table(usage_, posting.table);
            if (!usage.knows(posting.id)) continue;
            posting.scale(part.fraction);
            const Usage due = posting.usage;
            usage.take(posting);
            // Stock's decay is a little too steep, which is not worth a word.
            falls_short = falls_short || posting.usage < 0.99 * due - 1;
            posting.scale(-1);
            part.postings.push_back(std::move(posting));
        }
        if (falls_short) ++short_runs_;
    }

    const ChangeLog& log_;
    PerTable<OwnUsage> usage_;
    PlannedChange plan_;
    RefundIndex planned_;
    unsigned short_runs_ = 0;
};

}  // namespace

PlannedChange plan_refund(const Refund& refund, const Grounds& grounds) {
    const IdSet tres = ids_in(grounds.reading.tres);
    RefundPlanner planner{grounds, ChangeKind::refund};
    for (EndedRun run : refund.runs) {
        if (run.end > grounds.reading.at) {
            throw Refusal{fmt::format("job {} has not ended by slurmctld's clock", run.job)};
        }
        for (const TresCount& each : run.payer.tres) {
            if (tres.contains(each.id)) continue;
            throw Refusal{fmt::format("slurmctld knows no TRES with the id {}", each.id)};
        }
        const PriceSource price =
            grounds.prices.reprice(run, grounds.log.timeline().recounted_at());
        planner.add(std::move(run), price, refund.fraction);
    }
    return std::move(planner).finish();
}

PlannedChange plan_automatic_refund(const std::vector<Stretch>& ends, const Grounds& grounds) {
    RefundPlanner planner{grounds, ChangeKind::automatic_refund};
    for (const Stretch& last : ends) {
        std::vector<EndedRun> rows = grounds.prices.rows_ending_with(last);
        if (rows.empty()) continue;
        // A crash can undo an end that has been refunded. The run then ends again, later.
        const Time known =
            grounds.log.refunds().known_until(last.mark.job, rows.back().start, rows.back().end);
        std::erase_if(rows, [&](const EndedRun& row) { return row.end <= known; });
        if (!rows.empty()) rows.front().start = std::max(rows.front().start, known);
        for (EndedRun& row : rows) planner.add(std::move(row), PriceSource::charged, 1);
    }
    return std::move(planner).finish();
}

}  // namespace fairway::state
