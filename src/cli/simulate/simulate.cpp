// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/simulate/progress.hpp"
#include "cli/simulate/reports.hpp"
#include "cli/terminal.hpp"
#include "sweep/job_array.hpp"
#include "sweep/ranking.hpp"
#include "sweep/runner.hpp"

namespace fairway::cli::simulate {
namespace {

using namespace sweep;

class SimulateCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_option("TRACE", files_.trace,
                       "Output of sacct -P, or SWF; plain or gzipped; - for standard input")
            ->type_name("");
        const auto add_list = [&](const char* names, std::vector<std::string>& values,
                                  const char* type, const char* help) {
            app.add_option(names, values, help)
                ->type_name(type)
                ->expected(1)
                ->allow_extra_args(false)
                ->take_all();
        };
        add_list("-c,--config", files_.configs, "FILE", "A slurm.conf; repeat it to compare");
        add_list("--from,--accounts", files_.accounts, "FILE",
                 "A snapshot or sacctmgr dump; repeat it to compare");
        app.add_flag("--keep-usage", files_.keep_usage,
                     "Start from the snapshot's usage, not from none");
        app.add_flag("--keep-jobs", files_.keep_jobs,
                     "Start from the snapshot's jobs and usage; TRACE is then optional");
        add_list("--events", files_.events, "FILE", "Outages: output of sacctmgr -P show events");
        add_list("--reservations", files_.reservations, "FILE",
                 "Reservations, as scontrol or sacctmgr shows them");
        add_list("--vary", varies_, "KEY=A,B,C",
                 "Run with each value; repeat it for all combinations");
        app.add_flag("--list-keys", lists_keys_, "List the keys that --vary takes");
        app.add_option("--rank-by", rank_by_,
                       "Rank the runs, such as by fairness or account:lab:p95-wait")
            ->type_name("FIGURE");
        app.add_flag("--json", json_, "Print JSON");
        add_number(app, "--top", top_, "Accounts and users in each table (10); 0 for all");
        app.add_option("--jobs-out", jobs_out_, "Write each job's times as CSV")->type_name("FILE");
        app.add_option("--report", report_, "Write a page with charts")->type_name("FILE");
        add_number(app, "--threads", threads_, "Runs at a time (one for each CPU)");
        app.add_option("--array", array_, "Write the sweep as a Slurm job array instead")
            ->type_name("DIR");
        add_number(app, "--tasks", tasks_, "The array's tasks (one for each run, up to 1000)");
        add_number(app, "--task", task_, "Run one of those tasks, as the array's script does");
        app.add_option("--merge", merge_, "Report on a job array that has finished")
            ->type_name("DIR");
    }

    int run() override {
        if (lists_keys_) {
            for (const std::string& key : varied_keys()) print(key + '\n');
            return exit_fine;
        }
        check_usage();
        const Goal goal = parse_goal(rank_by_);
        std::optional<OutputFile> page;
        refuse_to_overwrite(report_);
        if (!report_.empty()) page.emplace(report_);
        if (!array_.empty()) {
            run_as_array(load());
            return exit_fine;
        }
        Results results = merge_.empty() ? replay(load(), 0, 1) : merge_job_array(merge_);
        results.goal = goal;
        if (page) {
            page->write(html_report(results));
            page->finish();
        }
        if (json_) {
            print_json(results_report(results));
        } else {
            print(text_report(results, top_));
        }
        if (std::any_of(results.runs.begin(), results.runs.end(),
                        [](const RunResult& run) { return run.summary.overall.jobs > 0; })) {
            check_ranked(results);
            return exit_fine;
        }
        print_message("no job could run; is it the right slurm.conf for this trace?");
        return exit_failure;
    }

private:
    void check_usage() const {
        const auto refuse = [](bool wrong, const char* message) {
            if (wrong) throw UsageError(message);
        };
        refuse(array_.empty() && (tasks_ || task_), "--tasks and --task go with --array");
        const bool has_accounts = !files_.accounts.empty();
        refuse(files_.keep_usage && !has_accounts, "--keep-usage goes with --from SNAPSHOT");
        refuse(files_.keep_jobs && !has_accounts, "--keep-jobs goes with --from SNAPSHOT");
        const std::vector<std::string> paths = files_.all();
        if (!merge_.empty()) {
            refuse(!paths.empty() || !(jobs_out_ + array_).empty() || !varies_.empty(),
                   "--merge takes only --json, --rank-by, --report and --top");
            return;
        }
        refuse(files_.trace.empty() && !files_.keep_jobs,
               "name a trace: the output of sacct -P, or an SWF file; or give --from SNAPSHOT "
               "--keep-jobs");
        refuse(files_.configs.empty() && !has_accounts,
               "name the slurm.conf to try with --config, or a snapshot with --from");
        refuse(!report_.empty() && report_ == jobs_out_, "--report and --jobs-out need two files");
        const auto from_input = std::count(paths.begin(), paths.end(), "-");
        refuse(from_input > 1, "only one file can come from standard input");
        if (array_.empty()) return;
        refuse(json_ || !report_.empty() || !rank_by_.empty(),
               "give --json, --rank-by and --report to --merge, not to --array");
        refuse(tasks_ == 0U, "--tasks must be 1 or more");
        for (const std::string& path : paths) {
            refuse(path == "-" || std::filesystem::is_fifo(path),
                   "the tasks of --array need files, not standard input or a pipe");
        }
    }

    void refuse_to_overwrite(const std::string& output) const {
        for (const std::string& input : files_.all()) {
            std::error_code missing;
            if (!std::filesystem::equivalent(input, output, missing)) continue;
            throw UsageError(output + " is an input; choose another name for the output");
        }
    }

    [[nodiscard]] Experiment load() const {
        Experiment experiment{
            .sweep = {files_, varies_}, .jobs_out = jobs_out_, .write_jobs = write_jobs};
        for (std::size_t run = 1; !jobs_out_.empty() && run <= experiment.sweep.size(); ++run) {
            refuse_to_overwrite(jobs_path(jobs_out_, run, experiment.sweep.size()));
        }
        experiment.inputs = load_inputs(files_);
        std::vector<std::string> names = experiment.inputs.trace.names;
        for (const SavedAccounts& accounts : experiment.inputs.accounts) {
            for (const AssociationName& name : accounts.snapshot.cluster.names) {
                names.push_back(name.user.empty() ? name.account : name.user);
            }
        }
        check_subject(parse_goal(rank_by_), names);
        if (!task_ && (experiment.sweep.size() > 1 || !array_.empty())) check_sweep(experiment);
        return experiment;
    }

    /// Every `step`-th run of the sweep.
    [[nodiscard]] Results replay(const Experiment& experiment, std::size_t first,
                                 std::size_t step) const {
        ProgressBar bar;
        return run_sweep(experiment, first, step, threads_, [&](double part) { bar.show(part); });
    }

    [[nodiscard]] std::vector<std::string> task_arguments() const {
        std::vector<std::string> arguments;
        const auto add_each = [&](const char* option, const std::vector<std::string>& values) {
            for (const std::string& value : values) arguments.push_back(option + value);
        };
        add_each("--config=", files_.configs);
        add_each("--vary=", varies_);
        add_each("--from=", files_.accounts);
        add_each("--events=", files_.events);
        add_each("--reservations=", files_.reservations);
        if (files_.keep_usage) arguments.emplace_back("--keep-usage");
        if (files_.keep_jobs) arguments.emplace_back("--keep-jobs");
        if (!jobs_out_.empty()) arguments.push_back("--jobs-out=" + jobs_out_);
        const std::string& trace = files_.trace;
        if (!trace.empty()) arguments.push_back(trace.starts_with('-') ? "./" + trace : trace);
        return arguments;
    }

    void run_as_array(const Experiment& experiment) const {
        const std::size_t runs = experiment.sweep.size();
        const std::size_t tasks = std::min(tasks_.value_or(most_default_tasks), runs);
        if (task_) {
            if (*task_ >= tasks) throw UsageError(fmt::format("the last --task is {}", tasks - 1));
            write_task_results(array_, *task_, {tasks, runs, replay(experiment, *task_, tasks)});
            return;
        }
        const std::vector<std::string> commands = write_job_array(array_, tasks, task_arguments());
        print(fmt::format("Runs: {}. Tasks: {}. Submit them, then merge their results:\n", runs,
                          tasks));
        for (const std::string& command : commands) print("  " + printable(command) + '\n');
    }

    InputFiles files_;
    bool lists_keys_ = false;
    std::vector<std::string> varies_;
    std::string rank_by_;
    bool json_ = false;
    std::size_t top_ = 10;
    std::string jobs_out_;
    std::string report_;
    unsigned threads_ = 0;
    std::string array_;
    std::optional<std::size_t> tasks_;
    std::optional<std::size_t> task_;
    std::string merge_;
};

const Registration simulate_registration{
    {.name = "simulate",
     .summary = "Replay past jobs under other policies",
     .examples = "fairway simulate jobs.txt --config slurm.conf --config new/slurm.conf\n"
                 "fairway simulate jobs.txt.gz -c slurm.conf --from tree.cfg --report page.html\n"
                 "fairway simulate --from now.json --keep-jobs --vary account:lab:Fairshare=1,5\n"
                 "fairway simulate jobs.swf -c slurm.conf --vary PriorityWeightAge=0,1000,10000\n"
                 "fairway simulate jobs.txt -c slurm.conf --vary interleave=off,on --array sweep\n"
                 "fairway simulate --merge sweep --rank-by fairness --json\n",
     .make = make_command<SimulateCommand>}};

}  // namespace
}  // namespace fairway::cli::simulate
