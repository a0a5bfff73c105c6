// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/refund/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>

#include "analysis/charges/refund.hpp"
#include "base/text.hpp"
#include "cli/refund/books.hpp"
#include "model/trace.hpp"
#include "sources/runs/notes.hpp"

namespace fairway::cli {
namespace {

void append_sentences(std::vector<std::string>& to, const std::vector<std::string>& more) {
    to.insert(to.end(), more.begin(), more.end());
}

/// The command's own assumptions count only where the plugin has taken its price.
void tell_assumptions(ChangeReport& report) {
    using charges::Assumption;
    charges::AssumptionTally tally;
    std::vector<std::string> from_records;
    for (const state::RunChange& part : report.change.runs) {
        charges::Assumptions& assumed = report.assumed[{part.run.job, part.run.start}];
        if (part.price == state::PriceSource::charged) {
            const bool is_gone = assumed.has(Assumption::association_gone);
            assumed = {};
            if (is_gone) assumed.add(Assumption::association_gone);
        }
        if (part.price == state::PriceSource::recounted) assumed.add(Assumption::recounted);
        tally.add(assumed, part.run.name);
        if (part.price == state::PriceSource::assumed && part.fraction != 0 && assumed.empty() &&
            !report.tres.empty()) {
            from_records.push_back(part.run.name);
        }
    }
    append_sentences(report.notes, tally.sentences());
    if (from_records.empty()) return;
    report.notes.push_back(fmt::format(
        "For job {}, slurmctld does not know what was charged. Today's TRESBillingWeights are "
        "assumed, as they give the billing in the record.",
        first_few(from_records)));
}

/// Hands the request in, and lets the owners of its runs see the result.
void carry_out(const ChangeOrder& order, state::ChangeRequest request,
               const std::vector<RunRecord>& records, ChangeReport& report) {
    if (!trimmed(order.reason).empty()) request.reason = order.reason;
    request.dry_run = order.is_dry_run;
    state::Answer answer = order.plugin->ask(std::move(request));
    report.change = std::move(answer.change);
    append_sentences(report.notes, answer.notes);
    if (order.is_dry_run || report.change.runs.empty()) return;

    std::vector<RunKey> runs;
    runs.reserve(report.change.runs.size());
    for (const state::RunChange& part : report.change.runs)
        runs.push_back({part.run.job, part.run.start});
    try {
        const auto log = order.plugin->log();
        const auto refunded = [&refunds = log->refunds()](const RunRecord& run) {
            return refunds.knows(run.job, run.start, run.end)
                       ? std::optional{refunds.refunded(run.job, run.start, run.end)}
                       : std::nullopt;
        };
        report.warnings = write_refund_notes(order.snapshot, records, runs, refunded);
    } catch (const std::runtime_error& failure) {
        report.warnings = {fmt::format(
            "The change is made, but it was not noted in slurmdbd ({}). Run the same command "
            "again to mend that.",
            failure.what())};
    }
}

/// Ends that the controller has just seen may be ahead of this host's clock.
Snapshot at_controllers_time(Snapshot snapshot, const state::Reading& reading) {
    if (reading.at != no_time) snapshot.taken = reading.at;
    return snapshot;
}

/// The raw ids of the jobs of `change` that `names` mean.
std::vector<std::uint32_t> jobs_meant(const state::Change& change,
                                      const std::vector<RunRecord>& records,
                                      const std::vector<charges::RunName>& names) {
    std::map<std::uint32_t, std::string> labels;
    for (const state::RunChange& part : change.runs) labels[part.run.job] = part.run.name;
    for (const RunRecord& record : records) {
        const auto found = labels.find(record.job);
        if (found != labels.end() && found->second.empty()) found->second = record.label;
    }
    std::vector<std::uint32_t> ids;
    for (const charges::RunName& name : names) {
        const std::size_t before = ids.size();
        for (const auto& [id, label] : labels) {
            if (name.matches(id, label)) ids.push_back(id);
        }
        if (ids.size() > before) continue;
        throw std::runtime_error(
            fmt::format("change {} did not refund job {}; see 'fairway refund --list {}'",
                        change.number, name.text, name.text));
    }
    return ids;
}

}  // namespace

ChangeReport refund_runs(const ChangeOrder& order, const std::vector<RunRecord>& records,
                         const charges::Selection& selection, double fraction) {
    ChangeReport report{.is_dry_run = order.is_dry_run, .notes = selection.notes};
    if (selection.runs.empty()) return report;
    const state::Reading reading =
        order.plugin != nullptr ? order.plugin->read() : state::Reading{};
    report.tres = reading.tres;
    const Snapshot snapshot = at_controllers_time(order.snapshot, reading);
    const charges::Pricer pricer = make_pricer(order.source, snapshot);
    const charges::RunWriter as_request{pricer, reading};

    state::Refund refund{.fraction = fraction};
    for (const RunRecord* const run : selection.runs) {
        const charges::Charge charge = pricer.charge(*run);
        report.assumed[run->key()] = charge.assumed;
        refund.runs.push_back(as_request(*run, charge));
        if (order.plugin != nullptr) continue;
        report.change.runs.push_back(
            charges::estimate_refund(refund.runs.back(), charge, fraction));
    }
    if (order.plugin != nullptr) carry_out(order, {.asks = std::move(refund)}, records, report);
    tell_assumptions(report);
    append_sentences(report.notes, pricer.caveats());
    return report;
}

ChangeReport undo_change(const ChangeOrder& order, std::uint32_t number,
                         const std::vector<charges::RunName>& jobs) {
    const auto log = order.plugin->log();
    const state::Change* const change = log->find(number);
    if (change == nullptr) {
        throw std::runtime_error(
            fmt::format("there is no change {}; 'fairway refund --list' has their ids", number));
    }
    std::set<std::string> labels;
    std::set<RunKey> keys;
    for (const state::RunChange& part : change->runs) {
        labels.insert(part.run.name.empty() ? std::to_string(part.run.job) : part.run.name);
        keys.insert({part.run.job, part.run.start});
    }
    const std::vector<RunRecord> records =
        read_job_records(order.source, order.snapshot, {labels.begin(), labels.end()});

    const state::Reading reading = order.plugin->read();
    const Snapshot snapshot = at_controllers_time(order.snapshot, reading);
    const charges::Pricer pricer = make_pricer(order.source, snapshot);
    const charges::RunWriter as_request{pricer, reading};
    state::Undo undo{.number = number, .jobs = jobs_meant(*change, records, jobs)};
    for (const RunRecord& run : records) {
        if (keys.contains(run.key()) && !run.is_open())
            undo.runs.push_back(as_request(run, pricer.charge(run)));
    }
    ChangeReport report{.is_dry_run = order.is_dry_run, .tres = reading.tres};
    carry_out(order, {.reason = fmt::format("undo of change {}", number), .asks = std::move(undo)},
              records, report);
    return report;
}

}  // namespace fairway::cli
