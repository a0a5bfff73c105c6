// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/forecast.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "analysis/forecast/subject.hpp"
#include "base/duration.hpp"
#include "cli/command.hpp"
#include "cli/forecast/report.hpp"
#include "cli/options.hpp"
#include "config/slurm_values.hpp"
#include "sources/source.hpp"

namespace fairway::cli {
namespace forecast_command {
namespace {

Seconds time_given(const char* option, const std::string& text) {
    if (const auto time = parse_slurm_time(text)) return *time;
    throw UsageError(fmt::format("{} takes MINUTES, HOURS:MINUTES:SECONDS or DAYS-HOURS, not '{}'",
                                 option, text));
}

std::string caller_of(const Snapshot& snapshot) {
    if (!snapshot.caller.empty()) return snapshot.caller;
    const passwd* const entry = getpwuid(getuid());
    if (entry == nullptr) throw UsageError("your user id has no name; give --user");
    return entry->pw_name;
}

class ForecastCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_option("-u,--user", choice_.user, "Whose fair share; by default yours")
            ->type_name("USER");
        app.add_option("-A,--account", choice_.account,
                       "In which account; by default the one that the user has used most")
            ->type_name("ACCOUNT");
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
        add_number(app, "-c,--cpus", request_.cpus, "Or a job with this many CPUs in all");
        add_number(app, "-N,--nodes", nodes_, "Its nodes");
        app.add_option("--mem", memory_, "Its memory on each node, such as 64G")->type_name("SIZE");
        add_list(app, "--gres", request_.gres, "Its GRES on each node, such as gpu:2")
            ->type_name("LIST");
        app.add_option("-t,--time", time_, "Its time limit, as for sbatch")->type_name("TIME");
        app.add_option("-p,--partition", request_.partition, "Its partition")->type_name("NAME");
        app.add_option("-q,--qos", request_.qos, "Its QOS; by default normal")->type_name("NAME");
        app.add_option("--half-life", half_life_,
                       "PriorityDecayHalfLife, for a file that does not give it")
            ->type_name("TIME");
        add_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        read_options();
        snapshot_ = load_snapshot(source_, {.jobs = true});
        if (half_life_) {
            if (snapshot_.has_settings) throw UsageError("the source has a half-life of its own");
            snapshot_.cluster.settings.half_life = time_given("--half-life", *half_life_);
        }
        if (choice_.user.empty() && !choice_.job_id && forecast::shows_usage(snapshot_)) {
            choice_.user = caller_of(snapshot_);
            choice_.is_caller = true;
        }
        forecast::Subject subject = forecast::find_subject(snapshot_, choice_);
        report_.bill = std::move(subject.bill);
        report_.notes = std::move(subject.notes);
        if (subject.association != no_index) look_ahead(subject.association);
        (json_ ? print_forecast_json : print_forecast)(report_);
        return exit_fine;
    }

private:
    [[nodiscard]] bool describes_job() const {
        return request_.cpus || nodes_ || memory_ || time_ || !request_.gres.empty() ||
               !request_.partition.empty() || !request_.qos.empty();
    }

    void read_options() {
        if (choice_.job_id &&
            (describes_job() || !choice_.user.empty() || !choice_.account.empty())) {
            throw UsageError("--job gives the user, the account and the job; leave the others out");
        }
        if (days_ && span_) throw UsageError("give --days or --for, not both");
        if (request_.cpus == 0U || nodes_ == 0U) throw UsageError("a job needs a CPU and a node");
        if (std::max(question_.shares, question_.account_shares) >= parent_shares) {
            throw UsageError(fmt::format("RawShares can be at most {}", parent_shares - 1));
        }
        request_.nodes = nodes_.value_or(1);
        if (time_) request_.time = time_given("--time", *time_);
        if (memory_) request_.memory_mb = memory_given(*memory_);
        if (describes_job()) choice_.job = request_;
        if (others_ == "average") question_.others = forecast::Conduct::average;
        if (others_ == "running") question_.others = forecast::Conduct::running;
        if (others_ == "stop") question_.others = forecast::Conduct::stop;
        if (others_ && !question_.others) {
            throw UsageError("--others takes average, running or stop, not '" + *others_ + "'");
        }
    }

    static std::uint64_t memory_given(const std::string& text) {
        try {
            const std::uint64_t megabytes = slurm_amount(text, SizeUnit::megabyte);
            if (megabytes > 0 && megabytes <= 0xffffffff) return megabytes;
        } catch (const std::invalid_argument& failure) {
            throw UsageError(std::string{"--mem: "} + failure.what());
        }
        throw UsageError("--mem takes the memory on each node, from 1M to 4095T");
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
        question_.job = report_.bill;
        question_.span = span();
        question_.now = snapshot_.taken != no_time
                            ? snapshot_.taken
                            : std::chrono::floor<Seconds>(std::chrono::system_clock::now());
        report_.forecast = forecast::look_ahead(snapshot_, question_);
    }

    Source source_;
    std::optional<double> days_;
    std::optional<std::string> span_;
    std::optional<std::string> others_;
    std::optional<std::string> half_life_;
    std::optional<std::uint32_t> nodes_;
    std::optional<std::string> memory_;
    std::optional<std::string> time_;
    bool json_ = false;

    forecast::Choice choice_;
    forecast::JobRequest request_;
    forecast::Question question_;
    Snapshot snapshot_;
    ForecastReport report_;
};

const Registration registration{{
    .name = "forecast",
    .summary = "Show where fair share is heading, and what a job would cost",
    .examples = "fairway forecast                            When do I recover?\n"
                "fairway forecast -c 32 --mem 64G -t 2-0     What will this job cost me?\n"
                "fairway forecast -u ana --shares 5 --days 30\n"
                "fairway forecast -u ana --from sshare.txt --half-life 14-0\n",
    .make = make_command<ForecastCommand>,
}};

}  // namespace
}  // namespace forecast_command
}  // namespace fairway::cli
