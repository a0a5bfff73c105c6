// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/recount/report.hpp"
#include "cli/refund/books.hpp"
#include "cli/refund/changes.hpp"
#include "config/slurm_values.hpp"
#include "model/trace.hpp"
#include "sources/runs/purge.hpp"

namespace fairway::cli {
namespace {

/// slurmctld tells slurmdbd of a job's start up to five seconds late.
constexpr Seconds patience_for_preview{7};
constexpr Seconds patience_for_applying{20};

/// The record as it was at a reading. An automatic refund since is not in the usage that was read.
std::shared_ptr<const state::ChangeLog> log_at(const state::Reading& reading,
                                               const PluginLine& plugin) {
    auto whole = plugin.log();
    if (whole->entries().size() <= reading.entries) return whole;
    auto earlier = std::make_shared<state::ChangeLog>();
    for (std::size_t at = 0; at < reading.entries; ++at) earlier->add(whole->entries()[at]);
    return earlier;
}

/// One that must have reached its time limit long ago spoils nothing.
std::optional<RecordFlaw> flaw_of_runaways(std::vector<RunRecord> runaways, Time counts_from) {
    std::erase_if(runaways, [&](const RunRecord& run) {
        return run.time_limit > Seconds{0} && run.start + run.time_limit < counts_from;
    });
    if (runaways.empty()) return std::nullopt;
    return RecordFlaw{
        "runaway",
        fmt::format(
            "Runaway jobs spoil the records, as nothing tells when they ended: {}. 'sacctmgr "
            "show runawayjobs' offers to close them, and they then count as nothing.",
            first_labels(runaways))};
}

std::vector<RecordFlaw> flaws_of_records(const RunSource& source, const recount::Count& count,
                                         const RunCoverage& coverage) {
    const Snapshot& snapshot = count.snapshot();
    std::vector<RecordFlaw> flaws;
    if (list_has(snapshot.setting("AccountingStorageEnforce"), "nojobs")) {
        return {{"no_records",
                 "AccountingStorageEnforce=nojobs keeps jobs out of the records, so there is "
                 "nothing to count."}};
    }
    Time oldest = count.oldest();
    for (const RunRecord& runaway : coverage.runaways) oldest = std::min(oldest, runaway.start);
    if (const auto purge = find_purge(source, snapshot, coverage, count.counts_from(), oldest)) {
        flaws.push_back(
            {"purge",
             fmt::format("A purge has taken records from before {0} that still count: {1}. Bring "
                         "them back with "
                         "'sacctmgr archive load', or give up that usage with --since {0}.",
                         charges::sacct_time(purge->until), purge->sign)});
    }
    if (auto flaw = flaw_of_runaways(coverage.runaways, count.counts_from()))
        flaws.push_back(std::move(*flaw));
    if (!coverage.missing.empty()) {
        std::vector<std::string> jobs;
        jobs.reserve(coverage.missing.size());
        for (const std::uint32_t job : coverage.missing) jobs.push_back(std::to_string(job));
        flaws.push_back({"missing", fmt::format("The records lack jobs that slurmctld has run: {}. "
                                                "Either slurmdbd is behind, so try "
                                                "again, or a purge has taken them.",
                                                first_few(jobs))});
    }
    return flaws;
}

class RecountCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_flag("--apply", applies_, "Make it so; without this, nothing is changed");
        app.add_option("--reason", reason_, "Why; it goes into the log and the list")
            ->type_name("TEXT");
        app.add_option("-S,--since,--starttime", since_, "Give up all usage from before this time")
            ->type_name("TIME");
        undo_option_ = app.add_option("--undo", undoes_,
                                      "Take back the latest recount, or the one with this id")
                           ->expected(0, 1)
                           ->type_name("[ID]");
        app.add_flag("-a,--all", shows_all_, "Do not cut long lists short");
        add_run_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
        app.callback([this] { is_undo_ = undo_option_->count() > 0; });
    }

    int run() override {
        check_options();
        Snapshot snapshot = load_snapshot_quickly(source_);
        if (is_undo_) return undo(snapshot);
        const std::string hindrance = hindrance_to_changes(source_, snapshot);
        if (!applies_ && !hindrance.empty()) {
            if (!snapshot.has_usage || !snapshot.has_settings || snapshot.taken == no_time) {
                throw std::runtime_error(
                    "a recount needs the usage, settings and time that a file of 'fairway "
                    "snapshot' has");
            }
            return count(make_pricer(source_, snapshot), nullptr, {}, hindrance);
        }

        const PluginLine plugin{source_, snapshot};
        state::Reading reading;
        try {
            reading = plugin.read();
        } catch (const std::runtime_error& failure) {
            if (applies_) throw;
            return count(make_pricer(source_, snapshot), nullptr, {}, failure.what());
        }
        if (applies_) await_unsent_records(source_, patience_for_applying);
        // Whoever had usage at the reading must be in the tree.
        snapshot = load_snapshot(source_.cluster, {});
        recount::take_reading(reading, snapshot);
        return count({snapshot, read_charge_history(source_, snapshot), log_at(reading, plugin)},
                     &plugin, reading, "");
    }

private:
    void check_options() const {
        if (is_undo_ && (applies_ || !since_.empty()))
            throw UsageError("--undo goes with neither --apply nor --since");
        if (!undoes_.empty() && !parse_number<std::uint32_t>(undoes_)) {
            throw UsageError("--undo needs the id of a recount, not '" + undoes_ + "'");
        }
        if (!since_.empty()) static_cast<void>(past_time("--since", since_, no_time));
        if (applies_ || is_undo_) require_live(source_, "leave them out");
    }

    [[nodiscard]] int count(const charges::Pricer& pricer, const PluginLine* plugin,
                            const state::Reading& reading, const std::string& hindrance) const {
        const Snapshot& snapshot = pricer.snapshot();
        const Time since = since_.empty() ? no_time : past_time("--since", since_, snapshot.taken);
        if (since > snapshot.taken) throw UsageError("--since names a time that has not come");
        recount::Count count{pricer, since};
        const RunQuery query{.since = count.horizon(),
                             .prices_only = true,
                             .patience = applies_ ? patience_for_applying : patience_for_preview};
        const RunCoverage coverage =
            read_runs(source_, snapshot, query, [&](const RunRecord& run) { count.add(run); });

        RecountReport report{
            .count = count,
            .moves = recount::find_moves(count, {plugin != nullptr, !coverage.hides_jobs}),
            .flaws = flaws_of_records(source_, count, coverage),
            .notes = count.assumed().sentences(),
            .unseen = coverage.unseen,
            .hindrance = hindrance};
        for (std::string& caveat : pricer.caveats()) report.notes.push_back(std::move(caveat));
        for (std::string& gap : report.moves.unseen) report.unseen.push_back(std::move(gap));
        if (!snapshot.whole_tree)
            report.unseen.emplace_back("PrivateData hides the usage of other people.");
        if (pricer.timeline().charging_at(snapshot.taken).policy_counts) {
            report.notes.emplace_back(
                "The policy's own usage, such as Maui's windows, is not recounted.");
        }
        if (applies_ && plugin != nullptr) apply(*plugin, count.as_request(reading), report);
        json_ ? print_recount_json(report) : print_recount(report, shows_all_);
        return exit_fine;
    }

    void apply(const PluginLine& plugin, state::Recount request, RecountReport& report) const {
        if (!report.flaws.empty()) {
            std::string message = "nothing was changed.";
            for (const RecordFlaw& flaw : report.flaws) message += " " + flaw.text;
            throw std::runtime_error(message);
        }
        const std::string usual =
            since_.empty() ? "recount from the records"
                           : "recount from the records since " + charges::sacct_time(request.since);
        state::Answer answer = plugin.ask(
            {.reason = trimmed(reason_).empty() ? usual : reason_, .asks = std::move(request)});
        report.applied = answer.change.number;
        for (std::string& note : answer.notes) report.notes.push_back(std::move(note));
    }

    /// Without an id it means the latest even if that is undone, so that a repeat changes nothing.
    [[nodiscard]] int undo(const Snapshot& snapshot) const {
        const PluginLine plugin{source_, snapshot};
        const auto log = plugin.log();
        const auto wanted = parse_number<std::uint32_t>(undoes_);
        std::uint32_t number = 0;
        for (const state::Change* const change : log->changes()) {
            if (change->kind == state::ChangeKind::recount &&
                wanted.value_or(change->number) == change->number) {
                number = change->number;
            }
        }
        if (number == 0) {
            throw std::runtime_error(
                fmt::format("there is no recount {}to undo; see 'fairway refund --list'",
                            wanted ? undoes_ + " " : ""));
        }
        const ChangeOrder order{source_, snapshot, &plugin, reason_};
        print_change(undo_change(order, number, {}), snapshot, json_);
        return exit_fine;
    }

    RunSource source_;
    std::string reason_;
    std::string since_;
    std::string undoes_;
    const CLI::Option* undo_option_ = nullptr;
    bool is_undo_ = false;
    bool applies_ = false;
    bool shows_all_ = false;
    bool json_ = false;
};

const Registration recount_registration{{
    .name = "recount",
    .summary = "Work usage out again from the records of jobs",
    .examples = "fairway recount           Who would move, under today's weights and half-life\n"
                "fairway recount --apply --reason 'new GPU weights'\n"
                "fairway recount --undo\n",
    .make = make_command<RecountCommand>,
}};

}  // namespace
}  // namespace fairway::cli
