// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/statement/statement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "analysis/budget/refill.hpp"
#include "analysis/when/words.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "engine/cycle.hpp"
#include "model/trace.hpp"

namespace fairway::statement {

std::string month_of(Time time) {
    const std::string moment = when::clock_time(time);
    return moment.substr(0, moment.rfind('-'));
}

StatementWriter::StatementWriter(const charges::Pricer& pricer, Question question)
    : pricer_(pricer),
      snapshot_(pricer.snapshot()),
      question_(std::move(question)),
      is_asked_(snapshot_.cluster.tree.size()),
      reconciler_(pricer, question_.measure) {
    for (const Index at : question_.associations) is_asked_[at] = true;
}

Amounts StatementWriter::part_of(const RunRecord& run, const charges::Charge& charge, Time from,
                                 Time until) const {
    const Measure& measure = question_.measure;
    Amounts part{.runs = 1};
    for (const charges::Piece& piece : charge.pieces) {
        const Seconds time = std::min(piece.until, until) - std::max(piece.from, from);
        part.billed += measure.rate_of(charge, piece) * std::max(in_seconds(time), 0.0);
    }
    part.refunded = part.billed * charge.refunded;
    // The usage of a person's deleted association has passed to its account.
    const bool is_theirs = charge.association == no_index
                               ? question_.is_account && run.association != 0U
                               : is_asked_[charge.association];
    if (!is_theirs) return part;
    part.counts = measure.counts_of(charge);
    if (from <= run.start && until >= charge.pieces.back().until) return part;

    // The pricer says what the whole counts, so that the parts of a run add up to that.
    const std::uint32_t id = run.association.value_or(pricer_.association_id(charge.association));
    const auto weight_between = [&](Time first, Time last) {
        double weight = 0;
        for (const charges::Piece& piece : charge.pieces) {
            const Time start = std::max(piece.from, first);
            const Time end = std::min(piece.until, last);
            if (end <= start) continue;
            weight += measure.rate_of(charge, piece) *
                      pricer_.timeline().counted(state::Table::associations, id, start, end,
                                                 snapshot_.taken);
        }
        return weight;
    };
    const double whole = weight_between(no_time, Time::max());
    part.counts *= whole > 0 ? weight_between(from, until) / whole : 0;
    return part;
}

void StatementWriter::add_to_months(const RunRecord& run, const charges::Charge& charge, Time from,
                                    Time until) {
    do {
        auto month = month_ends_.upper_bound(from);
        if (month == month_ends_.begin() || (--month)->second <= from) {
            const Time end = budget::resets_after(ResetPeriod::monthly, from).front();
            month = month_ends_.emplace(reset_boundary(ResetPeriod::monthly, from), end).first;
        }
        const Time end = std::min(month->second, until);
        statement_.months[month->first].add(part_of(run, charge, from, end));
        from = end;
    } while (from < until);
}

void StatementWriter::add(const RunRecord& run) {
    const charges::Charge charge = pricer_.charge(run);
    if (charge.association != no_index && is_asked_[charge.association]) {
        reconciler_.add(run, charge);
    }
    const Time end = charge.pieces.back().until;
    const Time from = std::max(run.start, question_.since);
    const Time until = std::min(end, question_.until);
    statement_.outside += part_of(run, charge, run.start, end).counts;
    // A run of no length belongs to the span that holds its start.
    if (from > until || from >= question_.until || (from == until && run.start < end)) return;

    const Amounts amounts = part_of(run, charge, from, until);
    statement_.total.add(amounts);
    statement_.outside -= amounts.counts;
    assumed_.add(charge.assumed, run.label);
    if (charge.refunded > 0) refunded_.emplace(run.key(), run.label);
    if (question_.by == Grouping::month) {
        add_to_months(run, charge, from, until);
    } else if (question_.by == Grouping::member) {
        statement_.members[{run.user, lower_case(run.account)}].amounts.add(amounts);
    } else {
        const auto& pools = snapshot_.cluster.pools;
        statement_.jobs.push_back(
            {.run = run,
             .pool = pools.empty() ? "" : pools[pool_of_partition(pools, run.partition)].name,
             .refunded_part = charge.refunded,
             .assumed = charge.assumed,
             .amounts = amounts});
    }
}

std::vector<std::string> StatementWriter::refund_sentences() const {
    const state::ChangeLog* const log = pricer_.log();
    if (log == nullptr || refunded_.empty()) return {};
    std::vector<std::string> sentences;
    for (const state::Change* change : log->changes()) {
        std::vector<std::string> jobs;
        for (const state::RunChange& part : change->runs) {
            const auto found = refunded_.find({part.run.job, part.run.start});
            if (found == refunded_.end() || part.fraction <= 0 || log->is_undone(*change, part))
                continue;
            jobs.push_back(fmt::format("{} ({})", found->second, percent(part.fraction)));
        }
        if (jobs.empty()) continue;
        const bool is_automatic = change->kind == state::ChangeKind::automatic_refund;
        sentences.push_back(fmt::format("Refund {} of {} {}, {} at {}: {}", change->number,
                                        jobs.size() == 1 ? "job" : "jobs", first_few(jobs),
                                        is_automatic ? "made by itself" : "by " + change->who,
                                        when::clock_time(change->at), change->reason));
    }
    return sentences;
}

Statement StatementWriter::finish(const RecordGaps& gaps) && {
    std::ranges::sort(statement_.jobs, {},
                      [](const JobLine& line) { return std::tie(line.run.start, line.run.job); });
    statement_.outside = std::max(statement_.outside, 0.0);
    statement_.reconciliation = reconciler_.finish(question_.associations, gaps);
    if (question_.by == Grouping::member) {
        for (const auto& [at, difference] : statement_.reconciliation.by_association) {
            const AssociationName& name = snapshot_.cluster.names[at];
            statement_.members[{name.user, name.account}].difference.add(difference);
        }
    }
    statement_.refunds = refund_sentences();
    statement_.assumptions = assumed_.sentences();
    for (std::string& one : pricer_.caveats()) statement_.assumptions.push_back(std::move(one));
    return std::move(statement_);
}

}  // namespace fairway::statement
