// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <map>
#include <utility>

#include "analysis/budget/budget.hpp"
#include "analysis/when/words.hpp"
#include "cli/options.hpp"
#include "cli/refund/books.hpp"
#include "cli/usage/report.hpp"
#include "sources/commands/database.hpp"
#include "sources/commands/process.hpp"

namespace fairway::cli {
namespace usage_command {
namespace {

using statement::Grouping;

Grouping grouping_named(const std::string& name) {
    if (name == "job") return Grouping::job;
    if (name == "member" || name == "user") return Grouping::member;
    if (name == "month") return Grouping::month;
    throw UsageError("--by takes job, member or month, not '" + name + "'");
}

/// Adds the deleted accounts that were below any of `accounts`, which have inherited their usage.
void add_deleted_accounts(const Cluster& cluster, std::vector<std::string>& accounts) {
    std::map<std::string, std::string> parents;
    try {
        parents = commands::read_account_parents(cluster.name);
    } catch (const commands::CommandError&) {
        // Their usage is then unexplained, with that among its causes.
    }
    for (const AssociationName& name : cluster.names) parents.erase(name.account);
    std::multimap<std::string, std::string> children;
    for (const auto& [account, parent] : parents) children.emplace(parent, account);
    for (std::size_t at = 0; at < accounts.size(); ++at) {
        const auto [first, last] = children.equal_range(accounts[at]);
        for (auto child = first; child != last; ++child) accounts.push_back(child->second);
    }
}

class UsageCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        whom_.declare(app);
        app.add_option("--by", by_, "A line for each job (default), member or month")
            ->type_name("WHAT");
        app.add_option("-S,--since", since_, "Leave out running time before this")
            ->type_name("TIME");
        app.add_option("-E,--until", until_, "Leave out running time from this on")
            ->type_name("TIME");
        app.add_option("--tres", tres_, "Count a budget's minutes: of this TRES, or of wall")
            ->type_name("NAME");
        add_run_source(app, source_);
        app.add_flag("--csv", csv_, "Print the lines as CSV");
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        if (csv_ && json_) throw UsageError("give --csv or --json, not both");
        question_.by = grouping_named(by_);
        // Only the reply with the jobs has the controller's clock, which their records go by.
        Snapshot snapshot = load_snapshot(source_.cluster, {.jobs = true});
        std::vector<std::string> unseen = snapshot.unseen;
        if (snapshot.taken == no_time) {
            unseen.emplace_back(
                "The source does not say when it was saved, so that is taken as now.");
            snapshot.taken = budget::moment_of(snapshot);
        }
        complete_question(snapshot);

        const charges::Pricer pricer = make_pricer(source_, snapshot);
        statement::StatementWriter writer{pricer, question_};
        const RunCoverage coverage = read_runs(source_, snapshot, query_for(pricer),
                                               [&](const RunRecord& one) { writer.add(one); });
        const statement::Statement statement =
            std::move(writer).finish({.hides_jobs = coverage.hides_jobs,
                                      .purged_before = coverage.purged_before,
                                      .has_runaways = !coverage.runaways.empty()});
        unseen.insert(unseen.end(), coverage.unseen.begin(), coverage.unseen.end());
        if (coverage.purged_before > first_moment(pricer)) {
            unseen.push_back(
                fmt::format("slurmdbd purges jobs after {}, so those before {} may be gone.",
                            coverage.purge_after, when::clock_time(coverage.purged_before)));
        }
        const UsageReport report{snapshot, whom_, question_, statement, std::move(unseen)};
        (json_ ? print_usage_json : csv_ ? print_usage_csv : print_usage)(report);
        return exit_fine;
    }

private:
    void complete_question(const Snapshot& snapshot) {
        if (since_) question_.since = past_time("--since", *since_, snapshot.taken);
        if (until_) question_.until = past_time("--until", *until_, snapshot.taken);
        if (question_.since >= question_.until) throw UsageError("--since must be before --until");
        if (tres_) question_.measure.tres = tres_named(snapshot.cluster, *tres_);
        if (tres_ && !pool_carried_by(*tres_).empty()) {
            throw UsageError(
                "that TRES carries a pool's usage; the statement names each job's pool");
        }
        question_.associations = associations_meant(snapshot, whom_);
        question_.is_account = whom_.is_account();
    }

    /// With no --since, a statement has the jobs that still count. One of a span that is over, or
    /// of months, is about what was billed, and goes back as far as the records do.
    [[nodiscard]] Time first_moment(const charges::Pricer& pricer) const {
        if (since_) return question_.since;
        return until_ || question_.by == Grouping::month ? no_time : pricer.horizon();
    }

    /// All that still counts is read in any case, to hold it against the controller's usage.
    [[nodiscard]] RunQuery query_for(const charges::Pricer& pricer) const {
        RunQuery query{.since = std::min(first_moment(pricer), pricer.horizon())};
        if (!whom_.is_account()) {
            query.users = {whom_.user};
            if (!whom_.account.empty()) query.accounts = {whom_.account};
        } else if (question_.associations.front() != 0) {
            const Cluster& cluster = pricer.snapshot().cluster;
            for (const Index at : question_.associations) {
                if (!cluster.tree[at].is_user) query.accounts.push_back(cluster.names[at].account);
            }
            if (source_.cluster.from.empty() && pricer.snapshot().whole_tree) {
                add_deleted_accounts(cluster, query.accounts);
            }
        }
        return query;
    }

    Whom whom_;
    std::string by_ = "job";
    std::optional<std::string> since_;
    std::optional<std::string> until_;
    std::optional<std::string> tres_;
    RunSource source_;
    bool csv_ = false;
    bool json_ = false;
    statement::Question question_;
};

const Registration registration{{
    .name = "usage",
    .summary = "Print a statement: the jobs behind a usage, their bills and their refunds",
    .examples = "fairway usage                           The jobs behind your RawUsage\n"
                "fairway usage -A physics --by member\n"
                "fairway usage -A physics --by month --since 2027-01-01 --csv\n"
                "fairway usage --tres gres/gpu           The jobs behind a budget of GPUs\n",
    .make = make_command<UsageCommand>,
}};

}  // namespace
}  // namespace usage_command
}  // namespace fairway::cli
