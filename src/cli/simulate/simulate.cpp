// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/input_error.hpp"
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/simulate/progress.hpp"
#include "cli/simulate/reports.hpp"
#include "cli/terminal.hpp"
#include "formats/trace/trace_file.hpp"
#include "sweep/job_array.hpp"
#include "sweep/ranking.hpp"
#include "sweep/runner.hpp"

namespace fairway::cli::simulate {
namespace {

using namespace sweep;

class SimulateCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_option("TRACE", trace_,
                       "Output of sacct -P, or SWF; plain or gzipped; - for standard input")
            ->type_name("");
        app.add_option("-c,--config", configs_, "A slurm.conf; repeat it to compare")
            ->type_name("FILE")
            ->expected(1)
            ->allow_extra_args(false)
            ->take_all();
        app.add_option("--from,--accounts", accounts_,
                       "The account tree and limits: a snapshot or sacctmgr dump")
            ->type_name("FILE");
        app.add_flag("--keep-usage", keep_usage_, "Start from the snapshot's usage, not from none");
        app.add_option("--vary", varies_, "Run with each value; repeat it for all combinations")
            ->type_name("KEY=A,B,C")
            ->expected(1)
            ->allow_extra_args(false)
            ->take_all();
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
    [[nodiscard]] std::vector<std::string> inputs() const {
        std::vector<std::string> paths = configs_;
        paths.push_back(trace_);
        if (!accounts_.empty()) paths.push_back(accounts_);
        return paths;
    }

    void check_usage() const {
        const auto refuse = [](bool wrong, const char* message) {
            if (wrong) throw UsageError(message);
        };
        refuse(array_.empty() && (tasks_ || task_), "--tasks and --task go with --array");
        refuse(keep_usage_ && accounts_.empty(), "--keep-usage goes with --from SNAPSHOT");
        if (!merge_.empty()) {
            refuse(!(trace_ + accounts_ + jobs_out_ + array_).empty() || !configs_.empty() ||
                       !varies_.empty(),
                   "--merge takes only --json, --rank-by, --report and --top");
            return;
        }
        refuse(trace_.empty(), "name a trace: the output of sacct -P, or an SWF file");
        refuse(configs_.empty(), "name the slurm.conf to try with --config");
        refuse(!report_.empty() && report_ == jobs_out_, "--report and --jobs-out need two files");
        const std::vector<std::string> paths = inputs();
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
        for (const std::string& input : inputs()) {
            std::error_code missing;
            if (!std::filesystem::equivalent(input, output, missing)) continue;
            throw UsageError(output + " is an input; choose another name for the output");
        }
    }

    [[nodiscard]] Experiment load() const {
        Experiment experiment{.sweep = {configs_, varies_},
                              .trace_file = input_name(trace_),
                              .jobs_out = jobs_out_,
                              .write_jobs = write_jobs};
        for (std::size_t run = 1; !jobs_out_.empty() && run <= experiment.sweep.size(); ++run) {
            refuse_to_overwrite(jobs_path(jobs_out_, run, experiment.sweep.size()));
        }
        if (!accounts_.empty()) experiment.accounts = load_accounts(accounts_, keep_usage_);
        std::vector<std::string> clusters = experiment.sweep.cluster_names();
        const std::string& of_accounts = experiment.accounts.snapshot.cluster.name;
        if (clusters.empty() && !of_accounts.empty()) clusters.push_back(of_accounts);
        experiment.trace = read_trace(trace_, clusters);
        if (experiment.trace.jobs.empty()) {
            std::string cause = "it has no job that ran and ended";
            for (const auto& [why, count] : experiment.trace.skipped) {
                cause += fmt::format("; {} {}", why, count);
            }
            throw InputError(input_name(trace_), 0, cause + "; give sacct -a and an earlier -S");
        }
        std::vector<std::string> names = experiment.trace.names;
        for (const AssociationName& name : experiment.accounts.snapshot.cluster.names) {
            names.push_back(name.user.empty() ? name.account : name.user);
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

    void run_as_array(const Experiment& experiment) const {
        const std::size_t runs = experiment.sweep.size();
        const std::size_t tasks = std::min(tasks_.value_or(most_default_tasks), runs);
        if (task_) {
            if (*task_ >= tasks) throw UsageError(fmt::format("the last --task is {}", tasks - 1));
            write_task_results(array_, *task_, {tasks, runs, replay(experiment, *task_, tasks)});
            return;
        }
        std::vector<std::string> arguments;
        for (const std::string& config : configs_) arguments.push_back("--config=" + config);
        for (const std::string& vary : varies_) arguments.push_back("--vary=" + vary);
        if (!accounts_.empty()) arguments.push_back("--from=" + accounts_);
        if (keep_usage_) arguments.emplace_back("--keep-usage");
        if (!jobs_out_.empty()) arguments.push_back("--jobs-out=" + jobs_out_);
        arguments.push_back(trace_.starts_with('-') ? "./" + trace_ : trace_);
        const std::vector<std::string> commands = write_job_array(array_, tasks, arguments);
        print(fmt::format("Runs: {}. Tasks: {}. Submit them, then merge their results:\n", runs,
                          tasks));
        for (const std::string& command : commands) print("  " + printable(command) + '\n');
    }

    std::string trace_;
    std::vector<std::string> configs_;
    std::string accounts_;
    bool keep_usage_ = false;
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
                 "fairway simulate jobs.swf -c slurm.conf --vary PriorityWeightAge=0,1000,10000\n"
                 "fairway simulate jobs.txt -c slurm.conf --vary interleave=off,on --array sweep\n"
                 "fairway simulate --merge sweep --rank-by fairness --json\n",
     .make = make_command<SimulateCommand>}};

}  // namespace
}  // namespace fairway::cli::simulate
