// SPDX-License-Identifier: GPL-2.0-or-later
#include <optional>
#include <stdexcept>

#include "analysis/when/answer.hpp"
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/when/starts.hpp"
#include "cli/why/pools.hpp"
#include "cli/why/printing.hpp"
#include "cli/why/report.hpp"
#include "cli/why/standing.hpp"
#include "report/policy_report.hpp"

namespace fairway::cli {
namespace {

class WhyCommand : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_option("JOB", job_, "A job, such as 12, 12_3 or 12+1")->type_name("");
        app.add_option("OTHER", other_, "A job to compare it with")->type_name("");
        app.add_option("-u,--user", people_.user, "Explain a person's standing (default: yours)")
            ->type_name("NAME");
        app.add_option("--versus", people_.versus, "Compare it with another person's")
            ->type_name("NAME");
        add_list(app, "-A,--account", people_.accounts,
                 "Explain these accounts, or take each person in them")
            ->type_name("NAMES");
        app.add_option("--pool", people_.pool, "Explain the standing in this pool only")
            ->type_name("NAME");
        add_model_option(app, model_);
        add_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        if (job_ && (people_.user || people_.versus || !people_.accounts.empty())) {
            throw UsageError("ask about jobs or about people, not both at once");
        }
        if (job_ && people_.pool)
            throw UsageError("a job's partition gives its pool; leave out --pool");
        follow_slurm_clusters(source_);
        if (job_) {
            explain_jobs();
        } else {
            explain_people();
        }
        return exit_fine;
    }

private:
    void show(const when::Estimator& estimator, const auto& answer) const {
        report_model_trouble(estimator);
        if (json_) {
            print_as_json(estimator, answer);
        } else {
            print_as_text(estimator.inquiry(), answer);
        }
    }

    void explain_jobs() const {
        const JobName name = typed_job_name(*job_);
        const JobName other_name = other_ ? typed_job_name(*other_) : name;
        const Snapshot snapshot = load_with_jobs(source_);
        const why::Inquiry inquiry{snapshot};
        const JobRecord& job = why::find_job(inquiry, name, *job_);
        const JobRecord& other = other_ ? why::find_job(inquiry, other_name, *other_) : job;
        when::Estimator estimator{inquiry, model_for(model_, snapshot)};
        if (&other == &job) {
            const when::Start start = estimator.of_task(job, name.task);
            show(estimator,
                 why::explain_job(inquiry, job, why::best_entry(inquiry, job), name.task, &start));
        } else {
            const std::vector<when::Row> rows =
                when::rows_of(estimator, {{name, &job}, {other_name, &other}});
            show(estimator, why::compare_jobs(inquiry, job, other, rows[0].start, rows[1].start));
        }
    }

    void explain_people() const {
        const bool is_one_person = !people_.versus && people_.accounts.empty();
        Snapshot snapshot =
            load_snapshot(source_, {.jobs = is_one_person, .resources = is_one_person});
        // Only the other policies work out a person's standing from the jobs. Their terms also tell
        // what cannot be worked out of a pool.
        if (source_.from.empty() && !snapshot.has_jobs &&
            (pools_need_terms(snapshot) ||
             !report_traits(snapshot.cluster.settings).adds_factors)) {
            snapshot = load_snapshot(source_, {.jobs = true});
        }
        const why::Inquiry inquiry{snapshot};
        const bool sums_up = is_one_person && snapshot.has_jobs;
        const std::string user = sums_up ? people_.user.value_or(snapshot.caller) : "";
        const auto pending =
            sums_up ? why::pending_by_cause(inquiry, user) : std::vector<why::PendingGroup>{};
        Json report = heading(inquiry);
        std::vector<std::string> unseen = snapshot.unseen;
        try {
            if (json_) {
                report = standing_report_by_pool(inquiry, people_);
                add_standing_budgets(snapshot, people_, report);
            } else {
                unseen = print_standing_by_pool(inquiry, people_);
                print_standing_budgets(snapshot, people_);
            }
        } catch (const std::runtime_error& error) {
            // The caller can have jobs and no account, as on a site without slurmdbd.
            if (pending.empty() || people_.user || people_.pool) throw;
            print_message(error.what());
        }
        if (json_) {
            if (sums_up) report["pending"] = pending_json(pending);
            return print_json(std::move(report));
        }
        print_pending(user, pending);
        print_unseen({.unseen = std::move(unseen)});
    }

    std::optional<std::string> job_;
    std::optional<std::string> other_;
    StandingQuestion people_;
    std::string model_;
    Source source_;
    bool json_ = false;
};

const Registration why_registration{{
    .name = "why",
    .summary = "Explain why a job waits, or why a person stands where they do",
    .examples = "fairway why 1234\n"
                "fairway why 1234 1200\n"
                "fairway why --user spock\n"
                "fairway why --user spock --versus hermione\n"
                "fairway why --account startrek\n"
                "sshare -a -l | fairway why --user spock --from -\n",
    .make = make_command<WhyCommand>,
}};

}  // namespace
}  // namespace fairway::cli
