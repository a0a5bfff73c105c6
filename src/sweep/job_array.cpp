// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/job_array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/input_error.hpp"
#include "base/output_file.hpp"
#include "base/text_file.hpp"
#include "model/credentials.hpp"
#include "simulator/scheduler_settings.hpp"
#include "sweep/sweep.hpp"

namespace fairway::sweep {
namespace {

namespace fs = std::filesystem;

std::string shell_quoted(std::string_view word) {
    std::string quoted{'\''};
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string{letter};
    return quoted + '\'';
}

std::string script_path(const std::string& folder) {
    return fs::path{folder} / "sweep.sbatch";
}

std::string task_path(const std::string& folder, std::size_t task) {
    return fs::path{folder} / fmt::format("task-{}.json", task);
}

std::string array_script(const std::string& folder, std::size_t tasks,
                         const std::vector<std::string>& arguments) {
    std::string script = fmt::format(
        "#!/bin/sh\n"
        "#SBATCH --job-name=fairway-simulate\n"
        "#SBATCH --array=0-{}\n"
        "#SBATCH --output=/dev/null\n"
        "# Add your site's partition, time limit and memory here, or give them to sbatch.\n"
        "set -eu\n"
        "exec >{}/\"task-$SLURM_ARRAY_TASK_ID.log\" 2>&1\n"
        "cd {}\n",
        tasks - 1, shell_quoted(fs::absolute(folder).string()),
        shell_quoted(fs::current_path().string()));
    // The trace's times may be local ones.
    if (const char* const zone = std::getenv("TZ")) {
        script += "export TZ=" + shell_quoted(zone) + '\n';
    }
    script += fmt::format(
        "exec {} simulate \\\n"
        "    --array {} --tasks {} --task \"$SLURM_ARRAY_TASK_ID\" \\\n"
        "    --threads \"${{SLURM_CPUS_PER_TASK:-1}}\"",
        shell_quoted(fs::read_symlink("/proc/self/exe").string()),
        shell_quoted(fs::absolute(folder).string()), tasks);
    for (const std::string& argument : arguments) script += " \\\n    " + shell_quoted(argument);
    return script + '\n';
}

/// The first release saved the values of ignored settings as they were written.
void drop_saved_credentials(RunResult& run) {
    for (std::string& entry : run.not_modelled) {
        const std::string_view text = entry;
        const std::size_t equals = text.find('=');
        if (equals == std::string_view::npos) continue;
        const std::size_t owner = text.ends_with(')') ? text.rfind(" (") : text.size();
        const std::size_t end = owner > equals ? std::min(owner, text.size()) : text.size();
        entry = simulator::named_setting(text.substr(0, equals),
                                         text.substr(equals + 1, end - equals - 1)) +
                std::string{text.substr(end)};
    }
    for (std::string& note : run.notes) note = without_credentials(note);
}

TaskResults read_task(const std::string& path) {
    TaskResults task = parse_task_json(read_text_file(path, 1024 * mebibyte), path);
    if (task.tasks == 0 || task.tasks > task.runs || task.runs > most_runs) {
        throw InputError(path, 0, "this is no result of a sweep; remove it");
    }
    for (RunResult& run : task.results.runs) drop_saved_credentials(run);
    return task;
}

/// Any task's results tell the size of the array.
TaskResults read_any_task(const std::string& folder) {
    for (std::size_t task = 0; task < most_runs; ++task) {
        if (fs::exists(task_path(folder, task))) return read_task(task_path(folder, task));
    }
    if (!fs::exists(script_path(folder))) {
        throw InputError(folder, 0, "it holds no sweep; give the folder that --array wrote");
    }
    throw InputError(folder, 0,
                     "no task has finished; wait for the array, or see the task-N.log files");
}

}  // namespace

std::vector<std::string> write_job_array(const std::string& folder, std::size_t tasks,
                                         const std::vector<std::string>& arguments) {
    std::error_code failure;
    fs::create_directories(folder, failure);
    if (failure) throw std::system_error(failure, "cannot make the folder " + folder);
    if (!fs::is_empty(folder)) {
        throw InputError(folder, 0, "it is not empty; give --array a new folder");
    }
    write_file(script_path(folder), array_script(folder, tasks, arguments));
    return {"sbatch --wait " + shell_quoted(script_path(folder)),
            "fairway simulate --merge " + shell_quoted(folder)};
}

void write_task_results(const std::string& folder, std::size_t task, const TaskResults& results) {
    write_file(task_path(folder, task), task_json(results));
}

Results merge_job_array(const std::string& folder) {
    const TaskResults any = read_any_task(folder);
    Results merged{any.results.trace, std::vector<RunResult>(any.runs)};
    std::vector<std::size_t> missing;
    for (std::size_t task = 0; task < any.tasks; ++task) {
        const std::string path = task_path(folder, task);
        if (!fs::exists(path)) {
            missing.push_back(task);
            continue;
        }
        TaskResults part = read_task(path);
        auto& runs = part.results.runs;
        bool belongs = part.tasks == any.tasks && part.runs == any.runs &&
                       part.results.trace == merged.trace &&
                       runs.size() == (any.runs - task - 1) / any.tasks + 1;
        for (std::size_t at = 0; belongs && at < runs.size(); ++at) {
            const std::size_t position = task + at * any.tasks;
            belongs = runs[at].number == position + 1;
            merged.runs[position] = std::move(runs[at]);
        }
        if (!belongs) {
            throw InputError(
                path, 0, "it is of another sweep or trace than the other tasks; run them again");
        }
    }
    if (missing.empty()) return merged;
    throw InputError(folder, 0,
                     fmt::format("{} of {} tasks have no result; wait for them, or see their "
                                 "task-N.log and run: sbatch --array={} {}",
                                 missing.size(), any.tasks, fmt::join(missing, ","),
                                 shell_quoted(script_path(folder))));
}

}  // namespace fairway::sweep
