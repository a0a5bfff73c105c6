// SPDX-License-Identifier: GPL-2.0-or-later

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "state/changes/correction.hpp"
#include "state/changes/own_usage.hpp"
#include "state/changes/planning.hpp"

namespace fairway::state {
namespace {

void append_scaled(std::vector<Posting>& to, std::vector<Posting> postings, double factor) {
    for (Posting& posting : postings) {
        posting.scale(factor);
        to.push_back(std::move(posting));
    }
}

/// Whether a recount that priced the run has come or gone since its refund.
bool is_repriced(const Change& refund, const RunChange& part, const Timeline& timeline) {
    const Time recounted_at = timeline.recounted_at();
    return recounted_at != refund.basis.as_of &&
           std::max(recounted_at, refund.basis.as_of) > part.run.start;
}

/// What one run's refund spares its payers now, in positive figures. That is what was taken, unless
/// a recount has come or gone since. `today` is the run at today's price, or null.
RunChange spared_by(const Change& refund, const RunChange& part, const Timeline& timeline,
                    const Grounds& grounds, const EndedRun* today) {
    const Time now = grounds.reading.at;
    const Time recounted_at = timeline.recounted_at();
    RunChange spared{.run = part.run, .price = part.price};
    if (!is_repriced(refund, part, timeline)) {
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
        // The record has a recount's sums, and not the price that it gave each run.
        const bool cancels_out = refund->number > recount.number && log.is_undone(*refund, *first);
        if (!cancels_out && part.run.start < without.recounted_at() &&
            is_repriced(*refund, *first, without)) {
            throw Refusal{fmt::format(
                "change {} has since refunded or charged job {}, whose price under the recount "
                "before is not known; put the earlier settings back, and recount again",
                later.number, part.run.job)};
        }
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

}  // namespace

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

}  // namespace fairway::state
