// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/forecast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>

#include "analysis/forecast/pools.hpp"
#include "analysis/forecast/subject.hpp"
#include "base/duration.hpp"
#include "cli/command.hpp"
#include "cli/forecast/report.hpp"
#include "cli/new_job.hpp"
#include "cli/options.hpp"
#include "core/pool_view.hpp"
#include "formats/sbatch/submission.hpp"
#include "sources/source.hpp"

namespace fairway::cli {
namespace forecast_command {
namespace {

Seconds time_given(const char* option, const std::string& text) {
    if (const auto time = parse_slurm_time(text)) return *time;
    throw UsageError(fmt::format("{} takes MINUTES, HOURS:MINUTES:SECONDS or DAYS-HOURS, not '{}'",
                                 option, text));
}

class ForecastCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_option("-u,--user", choice_.user, "Whose fair share; by default yours")
            ->type_name("USER");
        app.add_option("--pool", pool_, "In which pool; by default that of the partition")
            ->type_name("NAME");
        add_number(app, "--days", days_, "How far to look; by default two half-lives");
        app.add_option("--for", span_, "The same, in the form of a time limit")->type_name("TIME");
        app.add_option("--others", others_,
                       "What everyone else does: average (default), running or stop")
            ->type_name("WHAT");
        add_number(app, "--shares", question_.shares, "What if the user had these RawShares");
        add_number(app, "--account-shares", question_.account_shares,
                   "What if the account had these RawShares");
        add_number(app, "-j,--job", choice_.job_id, "What if this pending job started now")
            ->type_name("ID");
        add_number(app, "--cpus", cpus_, "Or a job with this many CPUs in all");
        app.add_option("--half-life", half_life_,
                       "PriorityDecayHalfLife, for a file that does not give it")
            ->type_name("TIME");
        add_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
    }

    bool take_other_words(const std::vector<std::string>& words,
                          const std::vector<std::string>& declared) override {
        line_ = sbatch::parse_command_line(words, declared);
        return true;
    }

    int run() override {
        read_options();
        follow_slurm_clusters(source_);
        read_job();
        snapshot_ =
            load_snapshot(source_, {.jobs = true, .resources = choice_.job || choice_.job_id});
        if (half_life_) take_half_life();
        if (choice_.user.empty() && !choice_.job_id) {
            choice_.user = submitter_of(snapshot_);
            choice_.is_caller = true;
        }
        forecast::Subject subject = forecast::find_subject(snapshot_, choice_);
        report_.bills = std::move(subject.bills);
        report_.budgets = std::move(subject.budgets);
        report_.notes = std::move(subject.notes);
        const bool never = !report_.bills.empty() && report_.bills.front().never();
        if (subject.association != no_index && forecast::shows_usage(snapshot_) && !never)
            look_ahead(subject.association);
        (json_ ? print_forecast_json : print_forecast)(snapshot_, report_);
        return exit_fine;
    }

private:
    void take_half_life() {
        if (snapshot_.knows("PriorityDecayHalfLife")) {
            throw UsageError("the source has a half-life of its own");
        }
        snapshot_.cluster.settings.half_life = time_given("--half-life", *half_life_);
    }

    void read_job() {
        const bool describes_job = cpus_ || line_.describes_job();
        Submission job = cli::read_job(line_, describes_job && choice_.user.empty(), source_);
        choice_.account = job.account;
        if (choice_.job_id && (describes_job || !choice_.user.empty() || !job.account.empty())) {
            throw UsageError("--job gives the user, the account and the job; leave the others out");
        }
        if (cpus_) {
            if (job.tasks + job.tasks_per_node + job.cpus_per_task > 0) {
                throw UsageError("give --cpus, or tasks and CPUs for each, not both");
            }
            job.tasks = *cpus_;
        }
        if (describes_job) choice_.job = std::move(job);
    }

    void read_options() {
        if (days_ && span_) throw UsageError("give --days or --for, not both");
        if (cpus_ == 0U) throw UsageError("a job needs a CPU");
        if (std::max(question_.shares, question_.account_shares) >= parent_shares) {
            throw UsageError(fmt::format("RawShares can be at most {}", parent_shares - 1));
        }
        if (others_ == "average") question_.others = forecast::Conduct::average;
        if (others_ == "running") question_.others = forecast::Conduct::running;
        if (others_ == "stop") question_.others = forecast::Conduct::stop;
        if (others_ && !question_.others) {
            throw UsageError("--others takes average, running or stop, not '" + *others_ + "'");
        }
    }

    [[nodiscard]] Seconds span() const {
        const Settings& settings = snapshot_.cluster.settings;
        if (!days_ && !span_) return forecast::usual_span(settings);
        const Seconds most = forecast::longest_span(settings);
        const double seconds =
            span_ ? in_seconds(time_given("--for", *span_)) : days_.value_or(0) * 86400;
        if (seconds < 1 || seconds > in_seconds(most)) {
            throw UsageError("a forecast can look from 1 second to " + in_words(most) + " ahead");
        }
        return Seconds{std::llround(seconds)};
    }

    void look_ahead(Index association) {
        if (question_.account_shares && snapshot_.cluster.tree[association].parent == 0) {
            throw UsageError("the root account has no shares; leave out --account-shares");
        }
        report_.who = snapshot_.cluster.names[association];
        question_.association = association;
        const Index pool = forecast::choose_pool(snapshot_, pool_, association, report_.bills);
        if (!report_.bills.empty()) question_.job = report_.bills.front();
        question_.span = span();
        question_.now = budget::moment_of(snapshot_);
        if (pool != no_index) return look_ahead_in(pool);
        report_.forecast = forecast::look_ahead(snapshot_, question_);
    }

    void look_ahead_in(Index pool) {
        const Snapshot view = view_of_pool(snapshot_, pool);
        if (!view.has_usage) throw std::runtime_error(view.unseen[snapshot_.unseen.size()]);
        report_.pool = view.viewed_pool;
        report_.in_pool = in_viewed_pool(view);
        report_.notes.push_back(forecast::other_pools_note(snapshot_, pool, question_.association));
        for (const std::string& gap : std::span{view.unseen}.subspan(snapshot_.unseen.size()))
            report_.notes.push_back(gap);
        report_.forecast = forecast::look_ahead(view, question_);
    }

    Source source_;
    std::optional<double> days_;
    std::optional<std::string> pool_;
    std::optional<std::string> span_;
    std::optional<std::string> others_;
    std::optional<std::string> half_life_;
    std::optional<std::uint32_t> cpus_;
    bool json_ = false;

    forecast::Choice choice_;
    sbatch::CommandLine line_;
    forecast::Question question_;
    Snapshot snapshot_;
    ForecastReport report_;
};

const Registration registration{{
    .name = "forecast",
    .summary = "Show where fair share is heading, and what a job would cost",
    .examples = "fairway forecast                            When do I recover?\n"
                "fairway forecast -c 32 --mem 64G -t 2-0     What will this job cost me?\n"
                "fairway forecast -p gpu job.sh              The same for a batch script\n"
                "fairway forecast -u ana --shares 5 --days 30\n"
                "fairway forecast -u ana --from sshare.txt --half-life 14-0\n",
    .other_options =
        "A job is described as for sbatch, by its options and then perhaps a script. Chiefly:\n"
        "  -A,--account  -p,--partition  -q,--qos  -t,--time  -a,--array  --reservation\n"
        "  -N,--nodes  -n,--ntasks  -c,--cpus-per-task  --ntasks-per-node  --exclusive\n"
        "  --mem  --mem-per-cpu  --mem-per-gpu  -C,--constraint  -w,--nodelist  -L,--licenses\n"
        "  -G,--gpus  --gpus-per-node  --gpus-per-task  --cpus-per-gpu  --gres\n\n",
    .make = make_command<ForecastCommand>,
}};

}  // namespace
}  // namespace forecast_command
}  // namespace fairway::cli
