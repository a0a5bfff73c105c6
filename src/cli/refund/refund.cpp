// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <stdexcept>

#include "base/closest_name.hpp"
#include "base/wording.hpp"
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/refund/books.hpp"
#include "cli/refund/changes.hpp"
#include "model/end_state.hpp"
#include "model/resources/hostlist.hpp"

namespace fairway::cli {
namespace {

constexpr std::size_t most_refunded_nodes = 1'000'000;

/// sacct's full name of a state in which a run can end.
std::string state_to_refund(const std::string& typed) {
    if (const auto state = end_state_named(typed)) return std::string{end_state_name(*state)};
    if (is_among(typed, {"RQ", "REQUEUED"})) return "REQUEUED";
    if (is_among(typed, {"RS", "RESIZING"})) return "RESIZING";
    std::vector<std::string> all{end_state_names().begin(), end_state_names().end()};
    all.insert(all.end(), {"REQUEUED", "RESIZING"});
    throw UsageError(
        fmt::format("--state takes the states in which a run ends, which are {}, not '{}'",
                    listed(all), typed));
}

/// The words may be lists with commas, which a list of tasks has too.
std::vector<charges::RunName> run_names_in(const std::vector<std::string>& words, Time now) {
    std::vector<charges::RunName> names;
    for (const std::string& word : words) {
        std::string piece;
        for (const std::string_view part : split(word, ',')) {
            piece.append(piece.empty() ? "" : ",").append(trimmed(part));
            const bool is_open = std::ranges::count(piece, '[') > std::ranges::count(piece, ']');
            if (piece.empty() ||
                (is_open && part.data() + part.size() != word.data() + word.size()))
                continue;
            const std::size_t at = piece.find('@');
            auto name = charges::RunName::parse(piece.substr(0, at));
            if (!name) {
                throw UsageError(
                    fmt::format("'{}' is no job; name one as in 12, 12_3, 12_[3-9], 12+1 or "
                                "12@2025-01-20T08:00:00",
                                piece));
            }
            if (at != std::string::npos) {
                const std::string start = piece.substr(at + 1);
                const bool is_epoch = start.size() > 8 && parse_number<std::uint32_t>(start);
                name->start = past_time("JOB@START", is_epoch ? "uts" + start : start, now);
            }
            names.push_back(std::move(*name));
            piece.clear();
        }
    }
    return names;
}

/// With those below them. A name that the tree lacks may be that of a deleted account.
std::vector<std::string> accounts_under(const std::vector<std::string>& names,
                                        const Cluster& cluster) {
    std::set<std::string> all;
    for (const std::string& name : names) all.insert(lower_case(name));
    for (Index at = 1; at < cluster.tree.size(); ++at) {
        if (all.contains(cluster.names[cluster.tree[at].parent].account))
            all.insert(cluster.names[at].account);
    }
    return {all.begin(), all.end()};
}

class RefundCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_option("JOB", jobs_, "12, 12_3, 12_[3-9] or 12+1; with @START, one of its runs");
        app.add_option("--reason", reason_, "Why; it goes into the log and the list")
            ->type_name("TEXT");
        app.add_option("--percent", percent_, "Bring the refund up to this part; 100 by default")
            ->type_name("N");
        add_list(app, "-s,--state", states_, "Only runs that ended so, such as NODE_FAIL")
            ->type_name("STATE");
        app.add_option("-S,--since,--starttime", since_,
                       "Only runs that ended at this time or later")
            ->type_name("TIME");
        app.add_option("-E,--until,--endtime", until_,
                       "Only runs that started, or with --state ended, before this")
            ->type_name("TIME");
        add_list(app, "-u,--user", users_, "Only these users' runs")->type_name("NAME");
        add_list(app, "-A,--account,--accounts", accounts_, "Only runs in or below these accounts")
            ->type_name("NAME");
        add_list(app, "-p,-r,--partition", partitions_, "Only runs in these partitions")
            ->type_name("NAME");
        app.add_option("-N,--nodelist", nodes_, "Only runs on any of these nodes")
            ->type_name("NODES");
        app.add_flag("-n,--dry-run", is_dry_run_, "Show what would be done, and change nothing");
        app.add_flag("--list", lists_, "List past refunds and recounts");
        add_number(app, "--undo", undoes_, "Take back this change; with JOB, only for those jobs")
            ->type_name("ID");
        add_run_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        check_options();
        const Snapshot snapshot = load_snapshot_quickly(source_);
        names_ = run_names_in(jobs_, snapshot.taken);
        make_query(snapshot);
        if (lists_) return list(snapshot);

        const std::string hindrance = hindrance_to_changes(source_, snapshot);
        std::optional<PluginLine> plugin;
        if (hindrance.empty() || !is_dry_run_ || undoes_) plugin.emplace(source_, snapshot);
        const ChangeOrder order{source_, snapshot, plugin ? &*plugin : nullptr, reason_,
                                is_dry_run_};
        ChangeReport report = undoes_ ? undo_change(order, *undoes_, names_) : refund(order);
        if (!plugin)
            report.notes.push_back("This is an estimate, made without the plugin: " + hindrance +
                                   ".");
        print_change(report, snapshot, json_);
        return exit_fine;
    }

private:
    [[nodiscard]] bool has_conditions() const {
        return !states_.empty() || !since_.empty() || !until_.empty() || !users_.empty() ||
               !accounts_.empty() || !partitions_.empty() || !nodes_.empty();
    }

    void check_options() {
        // These fail before anything is asked of Slurm.
        const auto names = run_names_in(jobs_, no_time);
        for (std::string& state : states_) state = state_to_refund(state);
        if (lists_ &&
            (undoes_ || is_dry_run_ || !percent_.empty() || !reason_.empty() || !nodes_.empty())) {
            throw UsageError(
                "--list goes with none of --undo, --dry-run, --percent, --reason and --nodelist");
        }
        if (undoes_ &&
            (has_conditions() || !percent_.empty() ||
             std::ranges::any_of(names, [](const auto& name) { return name.start.has_value(); }))) {
            throw UsageError(
                "--undo takes back a change, or its part for whole jobs, and takes no other choice "
                "of runs");
        }
        if (lists_ || undoes_) require_live(source_, "the record of changes is on the controller");
        if (lists_ || undoes_) return;

        if (names.empty() && !has_conditions()) {
            throw UsageError(
                "name the jobs to refund, or choose them, as with --state NODE_FAIL --since "
                "now-7days");
        }
        if (!is_dry_run_) require_live(source_, "add --dry-run");
        if (!is_dry_run_ && trimmed(reason_).empty())
            throw UsageError("a refund needs --reason TEXT, for the record");
        if (percent_.empty()) return;
        const auto part = parse_number<double>(
            percent_.substr(0, percent_.size() - (percent_.ends_with('%') ? 1 : 0)));
        if (!part || *part <= 0 || *part > 100) {
            throw UsageError("--percent needs a number above 0 and up to 100, not '" + percent_ +
                             "'");
        }
        fraction_ = *part / 100;
    }

    void make_query(const Snapshot& snapshot) {
        query_ = {.users = users_,
                  .accounts = accounts_under(accounts_, snapshot.cluster),
                  .states = states_};
        if (!since_.empty()) query_.since = past_time("--since", since_, snapshot.taken);
        if (!until_.empty()) query_.until = past_time("--until", until_, snapshot.taken);
        if (query_.until && *query_.until < query_.since)
            throw UsageError("--until is before --since");
        try {
            const auto hosts = nodes_.empty() ? std::vector<std::string>{}
                                              : expand_hostlist(nodes_, most_refunded_nodes);
            hosts_.insert(hosts.begin(), hosts.end());
        } catch (const std::invalid_argument& flaw) {
            throw UsageError(std::string{"--nodelist: "} + flaw.what());
        }
    }

    [[nodiscard]] bool admits(const RunRecord& run) const {
        if (!query_.matches(run) ||
            (!partitions_.empty() && std::ranges::count(partitions_, run.partition) == 0))
            return false;
        if (hosts_.empty()) return true;
        try {
            const auto is_named = [&](const std::string& node) { return hosts_.contains(node); };
            return std::ranges::any_of(expand_hostlist(run.nodes, most_refunded_nodes), is_named);
        } catch (const std::invalid_argument&) {
            return false;
        }
    }

    [[nodiscard]] ChangeReport refund(const ChangeOrder& order) const {
        if (names_.empty()) return refund_by_conditions(order);
        std::set<std::string> ids;
        for (const charges::RunName& name : names_) ids.insert(name.for_sacct());
        constexpr Seconds patience{10};
        const auto records =
            read_job_records(source_, order.snapshot, {ids.begin(), ids.end()}, patience);
        const charges::RunFilter filter{[&](const RunRecord& run) { return admits(run); },
                                        query_.until || !users_.empty() || !accounts_.empty()};
        return refund_runs(order, records, charges::select_runs(records, names_, filter),
                           fraction_);
    }

    [[nodiscard]] ChangeReport refund_by_conditions(const ChangeOrder& order) const {
        std::vector<RunRecord> runs;
        std::size_t open = 0;
        const RunCoverage coverage =
            read_runs(source_, order.snapshot, query_, [&](const RunRecord& run) {
                if (!admits(run)) return;
                if (run.is_open()) return static_cast<void>(++open);
                if (runs.size() == state::most_runs_in_request) {
                    throw std::runtime_error(fmt::format(
                        "more than {} runs fit; choose a shorter span with --since and --until",
                        grouped(state::most_runs_in_request)));
                }
                runs.push_back(run);
            });
        std::ranges::sort(runs, {}, [](const RunRecord& run) {
            return std::pair{run.start, run.job};
        });
        charges::Selection selection{.notes = coverage.unseen};
        std::set<std::string> labels;
        for (const RunRecord& run : runs) {
            selection.runs.push_back(&run);
            labels.insert(run.label);
        }
        if (open > 0) {
            selection.notes.push_back(
                fmt::format("Runs that have not ended are left out: {}.", open));
        }
        if (is_dry_run_) labels.clear();
        const auto records = labels.empty() ? std::vector<RunRecord>{}
                                            : read_job_records(source_, order.snapshot,
                                                               {labels.begin(), labels.end()});
        return refund_runs(order, records, selection, fraction_);
    }

    [[nodiscard]] int list(const Snapshot& snapshot) const {
        const auto log = is_administrator(snapshot) ? find_change_log(source_, snapshot) : nullptr;
        if (!log) {
            throw std::runtime_error(
                "the list of refunds is in StateSaveLocation, for root and SlurmUser on the "
                "controller; 'fairway usage' shows the refunds of your own jobs");
        }
        std::function<bool(const state::EndedRun&)> shows = [&](const state::EndedRun& run) {
            const auto is_named = [&](const charges::RunName& name) {
                return name.matches(run.job, run.name) &&
                       name.start.value_or(run.start) == run.start;
            };
            return (names_.empty() || std::ranges::any_of(names_, is_named)) &&
                   admits({.user = run.user,
                           .account = run.account,
                           .partition = run.payer.partition,
                           .start = run.start,
                           .end = run.end,
                           .state = run.state});
        };
        if (names_.empty() && !has_conditions()) shows = nullptr;
        print_changes(*log, snapshot, shows, json_);
        return exit_fine;
    }

    RunSource source_;
    std::vector<std::string> jobs_;
    std::string reason_;
    std::string percent_;
    std::vector<std::string> states_;
    std::string since_;
    std::string until_;
    std::vector<std::string> users_;
    std::vector<std::string> accounts_;
    std::vector<std::string> partitions_;
    std::string nodes_;
    std::optional<std::uint32_t> undoes_;
    bool is_dry_run_ = false;
    bool lists_ = false;
    bool json_ = false;

    // What those mean.
    std::vector<charges::RunName> names_;
    RunQuery query_;
    std::set<std::string> hosts_;
    double fraction_ = 1;
};

const Registration refund_registration{{
    .name = "refund",
    .summary = "Give back what jobs were charged",
    .examples = "fairway refund 1234 --reason 'node7 failed'\n"
                "fairway refund 1234 --percent 50 --reason 'slow file system'\n"
                "fairway refund --state NODE_FAIL --since now-7days --dry-run\n"
                "fairway refund --list\n"
                "fairway refund --undo 7\n",
    .make = make_command<RefundCommand>,
}};

}  // namespace
}  // namespace fairway::cli
