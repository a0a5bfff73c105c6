// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <filesystem>
#include <optional>
#include <stdexcept>

#include "analysis/why/known_names.hpp"
#include "cli/command.hpp"
#include "cli/new_job.hpp"
#include "cli/options.hpp"
#include "cli/when/learn.hpp"
#include "cli/when/report.hpp"
#include "cli/when/starts.hpp"
#include "cli/why/report.hpp"
#include "formats/sbatch/moment.hpp"
#include "formats/sbatch/submission.hpp"

namespace fairway::cli {
namespace when_command {
namespace {

/// The jobs that `words` name, as in "12 13" or "12,13"; empty if any of them is something else.
std::vector<std::string> job_ids_in(const std::vector<std::string>& words) {
    std::vector<std::string> ids;
    for (const std::string& word : words) {
        const bool has_tasks = word.find('[') != std::string::npos;
        for (const std::string_view id : words_of(word, has_tasks ? "" : ",")) {
            if (!JobName::parse(id)) return {};
            ids.emplace_back(id);
        }
    }
    return ids;
}

class WhenCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_option("-u,--user", user_, "Whose jobs, or who submits; by default you")
            ->type_name("NAME");
        app.add_flag("--all", all_, "Everybody's pending jobs");
        add_model_option(app, model_);
        learn_ = app.add_option("--learn", trace_, "Learn the site's waits, by default from sacct")
                     ->expected(0, 1)
                     ->type_name("TRACE");
        app.add_option("--out", out_, "Where --learn writes; by default beside slurm.conf")
            ->type_name("FILE");
        backtest_ = app.add_option("--backtest", trace_, "Predict a trace's jobs, and score that")
                        ->type_name("TRACE")
                        ->excludes(learn_);
        app.add_option("--jobs-out", jobs_out_, "Where --backtest writes each job's prediction")
            ->type_name("CSV")
            ->needs(backtest_);
        add_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
    }

    bool take_other_words(const std::vector<std::string>& words,
                          const std::vector<std::string>& declared) override {
        if (*learn_ && trace_.empty() && words.size() == 1 && !words.front().starts_with('-')) {
            trace_ = words.front();
            return true;
        }
        if (*learn_ || *backtest_) return false;
        ids_ = job_ids_in(words);
        if (ids_.empty() && !words.empty()) line_ = sbatch::parse_command_line(words, declared);
        return true;
    }

    int run() override {
        // Beside sbatch's options, --out is short for its --output.
        if (!out_.empty() && !*learn_ && !line_) throw UsageError("--out goes with --learn");
        if (*learn_ || *backtest_) {
            if (user_ || all_ || !model_.empty())
                throw UsageError("--user, --all and --model do not go with --learn or --backtest");
            return *learn_ ? learn_waits(trace_, out_, source_, json_)
                           : backtest_waits(trace_, jobs_out_, source_, json_);
        }
        if (all_ && (user_ || line_ || !ids_.empty()))
            throw UsageError("--all goes with no user, job or option of sbatch");
        if (user_ && !ids_.empty()) throw UsageError("ask about jobs or about a user, not both");
        follow_slurm_clusters(source_);
        return line_ ? look_ahead(*line_) : tell_of_queue();
    }

private:
    int tell_of_queue() {
        const Snapshot snapshot = load_with_jobs(source_);
        const why::Inquiry inquiry{snapshot};
        when::Estimator estimator{inquiry, model_for(model_, snapshot)};
        report_model_trouble(estimator);
        if (!ids_.empty()) return tell_of_jobs(estimator);
        if (!all_ && !user_) {
            user_ = caller_of(snapshot);
        } else if (user_ && snapshot.whole_tree && !parse_number<std::uint32_t>(*user_)) {
            why::require_known(snapshot, why::NameKind::user, *user_);
        }
        print_starts(estimator, when::pending_rows(estimator, user_),
                     (user_ ? *user_ + " has" : "There are") + " no pending jobs" +
                         (snapshot.whole_queue ? "." : " that you may see."),
                     json_);
        return exit_fine;
    }

    int tell_of_jobs(when::Estimator& estimator) const {
        std::vector<when::Named> jobs;
        for (const std::string& id : ids_) {
            const JobName name = typed_job_name(id);
            try {
                jobs.push_back({name, &why::find_job(estimator.inquiry(), name, id)});
            } catch (const std::runtime_error& error) {
                print_message(error.what());
            }
        }
        if (jobs.empty()) return exit_failure;
        const std::vector<when::Row> rows = when::rows_of(estimator, jobs);
        if (ids_.size() == 1) {
            print_start(estimator, rows.front(), json_);
        } else {
            print_starts(estimator, rows, "", json_);
        }
        return jobs.size() == ids_.size() ? exit_fine : exit_failure;
    }

    static void refuse_what_is_no_script(const sbatch::CommandLine& line) {
        std::error_code ignored;
        if (line.script.empty() || line.script.front() == "-" ||
            std::filesystem::exists(line.script.front(), ignored)) {
            return;
        }
        const std::string& word = line.script.front();
        if (JobName::parse(word)) {
            throw UsageError(
                "ask about jobs in the queue, such as 12, 12_3 or 12+1, or give "
                "sbatch's options for a new one, not both");
        }
        if (line.options.empty() && word.find_first_of("./") == std::string::npos) {
            throw UsageError("'" + word +
                             "' is no script, and no job id such as 12, 12_3 or 12+1; a user's "
                             "name goes after --user");
        }
    }

    int look_ahead(const sbatch::CommandLine& line) {
        refuse_what_is_no_script(line);
        Submission job = read_job(line, !user_, source_);
        if (job.name.empty() && !line.script.empty())
            job.name = std::filesystem::path{line.script.front()}.filename();
        const Snapshot snapshot = load_with_jobs(source_);
        const auto moment = [&](const std::string& text) {
            return sbatch::parse_moment(text, snapshot.taken).value_or(no_time);
        };
        const when::Request request{.choice = {.user = user_ ? *user_ : submitter_of(snapshot),
                                               .is_caller = !user_,
                                               .account = job.account,
                                               .job = job},
                                    .begin = moment(job.begin),
                                    .deadline = moment(job.deadline)};
        const why::Inquiry inquiry{snapshot};
        when::Estimator estimator{inquiry, model_for(model_, snapshot)};
        report_model_trouble(estimator);
        print_outlook(estimator, when::Outlook{estimator, request}, json_);
        return exit_fine;
    }

    std::vector<std::string> ids_;
    std::optional<sbatch::CommandLine> line_;
    std::optional<std::string> user_;
    std::string model_;
    CLI::Option* learn_ = nullptr;
    CLI::Option* backtest_ = nullptr;
    std::string trace_;
    std::string out_;
    std::string jobs_out_;
    Source source_;
    bool all_ = false;
    bool json_ = false;
};

const Registration registration{{
    .name = "when",
    .summary = "Say when a job will start, or would if it were submitted now",
    .examples = "fairway when 1234                     When will this job start?\n"
                "fairway when                          And all of mine?\n"
                "fairway when -N 4 -t 12:00:00         And this one, and what would be sooner?\n"
                "fairway when -p gpu job.sh\n"
                "fairway when --learn --out /etc/slurm/fairway-waits.json\n"
                "fairway when --backtest jobs.swf --jobs-out predictions.csv\n",
    .other_options =
        "Jobs in the queue are named as 12, 12_3 or 12+1.\n"
        "A new job is described as for sbatch, by its options and then perhaps a script; see\n"
        "'fairway forecast --help'. --begin, --deadline, --dependency and --nice count too.\n\n",
    .make = make_command<WhenCommand>,
}};

}  // namespace
}  // namespace when_command
}  // namespace fairway::cli
