// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/planning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/wording.hpp"
#include "state/changes/correction.hpp"

namespace fairway::state {
namespace {

using IdSet = std::unordered_set<std::uint32_t>;

/// A smaller part of a run, or of a figure, is rounding.
constexpr double least_part = 1e-9;

IdSet ids_in(const std::vector<NamedId>& named) {
    IdSet ids;
    for (const NamedId& each : named) ids.insert(each.id);
    return ids;
}

/// One table of a reading, by id.
class OwnUsage {
public:
    OwnUsage(const Reading& reading, Table table)
        : table_(of_table(reading.usage, table)),
          known_(ids_in(table == Table::qos ? reading.qos : reading.accounts)) {
        for (std::size_t row = 0; row < table_.ids.size(); ++row) rows_[table_.ids[row]] = row;
        if (table == Table::qos) return;
        for (const Link& link : reading.tree) known_.insert(link.child);
    }

    [[nodiscard]] bool knows(std::uint32_t id) const { return known_.contains(id); }

    /// Cuts a posting's figures down to what its owner has left, and takes them from that.
    void take(Posting& posting) {
        const auto row = rows_.find(posting.id);
        if (row == rows_.end()) return posting.scale(0);
        double* const values = &table_.values[row->second * table_.columns()];
        const auto take_from = [](double& left, double& figure) {
            figure = std::min(figure, std::max(left, 0.0));
            left -= figure;
        };
        take_from(values[0], posting.usage);
        take_from(values[1], posting.wall);
        for (auto& [id, usage] : posting.tres) {
            double none = 0;
            const std::size_t column = column_of(table_, id);
            take_from(column < table_.columns() ? values[column] : none, usage);
        }
    }

    /// `columns()` if it has none for that TRES.
    [[nodiscard]] static std::size_t column_of(const UsageTable& table, std::uint32_t tres) {
        const auto& ids = table.tres_ids;
        return UsageTable::columns_before_tres +
               static_cast<std::size_t>(std::find(ids.begin(), ids.end(), tres) - ids.begin());
    }

private:
    UsageTable table_;
    IdSet known_;
    std::unordered_map<std::uint32_t, std::size_t> rows_;
};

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

void append_scaled(std::vector<Posting>& to, std::vector<Posting> postings, double factor) {
    for (Posting& posting : postings) {
        posting.scale(factor);
        to.push_back(std::move(posting));
    }
}

/// What one run's refund spares its payers now, in positive figures. That is what was taken, unless
/// a recount has come or gone since. `today` is the run at today's price, or null.
RunChange spared_by(const Change& refund, const RunChange& part, const Timeline& timeline,
                    const Grounds& grounds, const EndedRun* today) {
    const Time now = grounds.reading.at;
    const Time recounted_at = timeline.recounted_at();
    RunChange spared{.run = part.run, .price = part.price};
    if (recounted_at == refund.basis.as_of ||
        std::max(recounted_at, refund.basis.as_of) <= part.run.start) {
        append_scaled(spared.postings, carried_postings(grounds.log, timeline, refund, &part, now),
                      -1);
        return spared;
    }
    EndedRun run = part.run;
    if (today != nullptr) {
        run.earlier.clear();
        run.payer = today->payer;
        run.payer.association = part.run.payer.association;
    }
    spared.price = grounds.prices.reprice(run, recounted_at);
    if (today == nullptr && spared.price == PriceSource::recounted)
        spared.price = PriceSource::assumed;
    append_scaled(spared.postings, timeline.weigh(run, now), part.fraction);
    return spared;
}

PlannedChange plan_undo_of_refund(const Undo& undo, const Change& refund, const Grounds& grounds) {
    const ChangeLog& log = grounds.log;
    const IdSet wanted(undo.jobs.begin(), undo.jobs.end());
    IdSet missing = wanted;
    std::map<std::pair<std::uint32_t, Time>, const EndedRun*> today;
    for (const EndedRun& run : undo.runs) today[{run.job, run.start}] = &run;

    PlannedChange plan;
    for (const RunChange& part : refund.runs) {
        const EndedRun& run = part.run;
        missing.erase(run.job);
        if (!wanted.empty() && !wanted.contains(run.job)) continue;
        RunChange back{.run = run, .price = part.price};
        if (!log.is_undone(refund, part)) {
            back = spared_by(refund, part, log.timeline(), grounds, today[{run.job, run.start}]);
            back.fraction = -part.fraction;
            plan.has_effect = true;
        }
        back.before = log.refunds().refunded(run.job, run.start, run.end);
        plan.change.runs.push_back(std::move(back));
    }
    if (!missing.empty()) {
        throw Refusal{fmt::format("change {} did not refund job {}", refund.number,
                                  *std::min_element(missing.begin(), missing.end()))};
    }
    return plan;
}

/// Since the recount, refunds of the runs that it priced have gone by its prices. This makes them
/// what they would have been without it.
void reprice_later_change(const Change& later, const Change& recount, const Timeline& without,
                          const Grounds& grounds, std::vector<Posting>& postings) {
    const ChangeLog& log = grounds.log;
    const Change* const refund = later.kind == ChangeKind::undo ? log.find(later.undoes) : &later;
    if (refund == nullptr) return;
    std::map<std::pair<std::uint32_t, Time>, const RunChange*> refunded;
    for (const RunChange& part : refund->runs) refunded[{part.run.job, part.run.start}] = &part;
    for (const RunChange& part : later.runs) {
        const RunChange* const first = refunded[{part.run.job, part.run.start}];
        if (first == nullptr || part.run.start >= recount.basis.as_of) continue;
        append_scaled(postings,
                      carried_postings(log, log.timeline(), later, &part, grounds.reading.at), -1);
        append_scaled(postings, spared_by(*refund, *first, without, grounds, nullptr).postings,
                      refund == &later ? -1 : 1);
    }
}

PlannedChange plan_undo_of_recount(const Change& recount, const Grounds& grounds) {
    const ChangeLog& log = grounds.log;
    PlannedChange plan{.has_effect = !log.is_undone(recount)};
    if (!plan.has_effect) return plan;
    const Timeline without = log.timeline_without(recount.number);
    std::vector<Posting>& postings = plan.change.postings;
    const auto take_back = [&](const Change& change) {
        append_scaled(postings,
                      carried_postings(log, log.timeline(), change, nullptr, grounds.reading.at),
                      -1);
    };
    take_back(recount);
    for (const Change* const later : log.changes()) {
        if (later->number <= recount.number) continue;
        if (later->kind == ChangeKind::recount && !log.is_undone(*later)) {
            throw Refusal{fmt::format("recount {} has come since; undo that first", later->number)};
        }
        // A later recount and its undo differ by what the undo did to the refunds between them.
        take_back(*later);
        reprice_later_change(*later, recount, without, grounds, postings);
    }
    return plan;
}

/// Adds the postings that turn one table of a reading into what a recount wants.
void post_differences(const UsageTable& wanted, const Reading& then, Table table,
                      std::vector<Posting>& postings) {
    const UsageTable& had = of_table(then.usage, table);
    const OwnUsage owners{then, table};
    const std::vector<double> none(std::max(wanted.columns(), had.columns()));
    std::map<std::uint32_t, std::pair<const double*, const double*>> rows;
    for (std::size_t row = 0; row < had.ids.size(); ++row) {
        rows[had.ids[row]] = {&had.values[row * had.columns()], none.data()};
    }
    for (std::size_t row = 0; row < wanted.ids.size(); ++row) {
        const std::uint32_t id = wanted.ids[row];
        if (!owners.knows(id)) {
            throw Refusal{fmt::format("slurmctld knows no {} with the id {}",
                                      table == Table::qos ? "QOS" : "association", id)};
        }
        rows.try_emplace(id, none.data(), nullptr).first->second.second =
            &wanted.values[row * wanted.columns()];
    }
    std::vector<std::size_t> columns;
    for (const std::uint32_t id : wanted.tres_ids) {
        columns.push_back(OwnUsage::column_of(had, id));
        if (columns.back() == had.columns()) {
            throw Refusal{fmt::format("slurmctld knows no TRES with the id {}", id)};
        }
    }

    const auto difference = [](double before, double after) {
        return std::abs(after - before) > 1e-12 * before ? after - before : 0;
    };
    for (const auto& [id, both] : rows) {
        const auto [before, after] = both;
        Posting posting{.table = table,
                        .id = id,
                        .usage = difference(before[0], after[0]),
                        .wall = difference(before[1], after[1])};
        for (std::size_t at = 0; at < columns.size(); ++at) {
            const double usage =
                difference(before[columns[at]], after[UsageTable::columns_before_tres + at]);
            if (usage != 0) posting.tres.push_back({.id = wanted.tres_ids[at], .usage = usage});
        }
        if (posting.usage != 0 || posting.wall != 0 || !posting.tres.empty()) {
            postings.push_back(std::move(posting));
        }
    }
}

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

PlannedChange plan_undo(const Undo& undo, const Grounds& grounds) {
    const Change* const change = grounds.log.find(undo.number);
    if (change == nullptr) throw Refusal{fmt::format("there is no change {}", undo.number)};
    if (change->kind == ChangeKind::undo) {
        throw Refusal{fmt::format(
            "change {} is itself an undo; run the first command again instead", undo.number)};
    }
    PlannedChange plan = change->kind == ChangeKind::recount
                             ? plan_undo_of_recount(*change, grounds)
                             : plan_undo_of_refund(undo, *change, grounds);
    plan.change.kind = ChangeKind::undo;
    plan.change.undoes = undo.number;
    plan.change.as_of = grounds.reading.at;
    return plan;
}

std::unordered_set<std::uint32_t> jobs_behind(const Undo& undo, const ChangeLog& log) {
    IdSet jobs;
    const Change* const undone = log.find(undo.number);
    if (undone == nullptr) return jobs;
    for (const Change* const change : log.changes()) {
        if (change == undone || (undone->runs.empty() && change->number > undo.number)) {
            for (const RunChange& part : change->runs) jobs.insert(part.run.job);
        }
    }
    return jobs;
}

PlannedChange plan_recount(const Recount& recount, const Reading& then, const ChangeLog& log) {
    for (std::size_t at = then.entries; at < log.entries().size(); ++at) {
        const auto* const other = std::get_if<Change>(&log.entries()[at]);
        if (other == nullptr || other->kind == ChangeKind::automatic_refund) continue;
        throw Refusal{
            fmt::format("{} made change {} while the jobs were being counted; run the "
                        "recount again",
                        other->who, other->number)};
    }
    PlannedChange plan{.change = {.kind = ChangeKind::recount,
                                  .as_of = then.at,
                                  .basis = {.as_of = then.at,
                                            .entries = then.entries,
                                            .since = recount.since,
                                            .keeps_resets = recount.keeps_resets}},
                       // Even if nobody moves, later refunds go by it.
                       .has_effect = true};
    for (const Table table : {Table::associations, Table::qos}) {
        post_differences(of_table(recount.usage, table), then, table, plan.change.postings);
    }
    return plan;
}

}  // namespace fairway::state
