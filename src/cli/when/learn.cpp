// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/when/learn.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <stdexcept>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/output_file.hpp"
#include "base/text_file.hpp"
#include "base/wording.hpp"
#include "cli/command.hpp"
#include "cli/table.hpp"
#include "cli/terminal.hpp"
#include "formats/trace/trace_file.hpp"
#include "rules/in_force.hpp"
#include "sources/commands/history.hpp"
#include "waits/learner.hpp"
#include "waits/model_file.hpp"
#include "waits/past.hpp"
#include "waits/score.hpp"

namespace fairway::cli {
namespace {

void refuse_to_replace(const std::string& input, const std::string& output) {
    std::error_code missing;
    if (std::filesystem::equivalent(input, output, missing)) {
        throw UsageError(output + " is an input; choose another name for the output");
    }
}

/// `-M` chooses among the clusters of a trace.
Trace trace_of_waits(const std::string& path, const Source& source) {
    const std::span<const std::string> clusters{&source.cluster, source.cluster.empty() ? 0U : 1U};
    Trace trace = read_trace(path, clusters, Unfinished::keep);
    if (std::ranges::any_of(trace.jobs, waits::has_started)) return trace;
    throw InputError(input_name(path), 0,
                     "no job in it has a recorded wait; give sacct -a, an earlier -S and the Start "
                     "column, or an SWF file with field 3");
}

void refuse_site_files(const Source& source) {
    if (source.from.empty() && source.config.empty()) return;
    throw UsageError("--learn and --backtest read history alone; leave out --from and --config");
}

std::vector<std::string> cautions_about(const waits::Model& model) {
    std::vector<std::string> notes;
    if (model.median.empty()) {
        notes.push_back(fmt::format("That is too few: `when` will not use a model of under {}.",
                                    counted(waits::fewest_to_learn_from, "job")));
    } else if (!model.has_bound) {
        notes.emplace_back(
            "The history is too short or too uneven to calibrate a bound, so `when` will claim "
            "none.");
    }
    const Time now = std::chrono::floor<Seconds>(std::chrono::system_clock::now());
    if (now - model.until > waits::model_lifetime) {
        notes.push_back(
            fmt::format("The history ends {} ago, so the model is stale for today's "
                        "queue.",
                        in_words(now - model.until)));
    }
    return notes;
}

void report_model(const waits::Model& model, const std::string& path,
                  const std::vector<std::string>& notes, bool json) {
    if (json) {
        return print_json({{"model", path},
                           {"cluster", model.cluster},
                           {"from", to_epoch(model.from)},
                           {"until", to_epoch(model.until)},
                           {"jobs", model.jobs},
                           {"usable", !model.median.empty()},
                           {"has_bound", model.has_bound},
                           {"coverage", model.has_bound ? Json(model.coverage) : Json{}},
                           {"notes", notes}});
    }
    print(fmt::format("Learned from {} over {}, and wrote {}.\n",
                      counted(static_cast<double>(model.jobs), "job"),
                      in_words(model.until - model.from), printable(path)));
    if (model.has_bound) {
        print(fmt::format("Tried on each day's jobs in turn, the bound held for {}.\n",
                          percent(model.coverage)));
    }
    for (const std::string& note : notes) print(printable(note) + '\n');
}

Json json_of_scores(const waits::Scores& scores) {
    const auto of = [](const waits::Score& score) {
        return Json{{"mean_error", score.error()},
                    {"coverage", score.coverage()},
                    {"pinball_loss", score.pinball()}};
    };
    return {{"scored", scores.learned.count()},
            {"starts_now", of(scores.starts_now)},
            {"plan_on_limits", of(scores.plan_on_limits)},
            {"learned", of(scores.learned)}};
}

void print_scores(const std::string& title, const waits::Scores& scores) {
    if (scores.learned.count() == 0) return;
    Table table{{{title},
                 {"Mean error", Align::right},
                 {"Bound held", Align::right},
                 {"Pinball loss", Align::right}}};
    const auto add = [&](const char* name, const waits::Score& score) {
        table.add({name, fmt::format("{:.2f} h", score.error() / 3600),
                   fmt::format("{:.1f}%", 100 * score.coverage()),
                   fmt::format("{:.2f} h", score.pinball() / 3600)});
    };
    add("  Starts now", scores.starts_now);
    add("  Plan on limits", scores.plan_on_limits);
    add("  Learned", scores.learned);
    print('\n' + table.text());
}

void write_estimates(OutputFile& file, const Trace& trace, const waits::BacktestResult& result) {
    file.write("job,median,p90\n");
    for (std::size_t at = 0; at < trace.jobs.size(); ++at) {
        const auto& [median, bound] = result.estimates[at];
        file.write(fmt::format("{},{},{}\n", csv_cell(trace.jobs[at].id), median.count(),
                               bound.value_or(median).count()));
    }
    file.finish();
}

/// What the reader assumed or left out.
std::vector<std::string> notes_on(const Trace& trace) {
    std::vector<std::string> notes = trace.notes;
    for (const auto& [cause, count] : trace.skipped) {
        notes.push_back(
            fmt::format("Left out {}: {}.", counted(static_cast<double>(count), "row"), cause));
    }
    return notes;
}

}  // namespace

int learn_waits(const std::string& trace, const std::string& out, const Source& source, bool json) {
    refuse_site_files(source);
    if (out.empty() && !(trace.empty() && source.cluster.empty())) {
        throw UsageError("with a trace or -M, --learn needs --out FILE");
    }
    refuse_to_replace(trace, out);
    const Snapshot live = trace.empty() ? load_snapshot(source, {}) : Snapshot{};
    if (trace.empty() && !has_database(live)) {
        throw std::runtime_error("this cluster has no slurmdbd, so no history; give a trace");
    }
    const std::string path = out.empty() ? waits::default_model_path(live) : out;
    // Every user reads it, whatever the umask of the timer.
    umask(S_IWGRP | S_IWOTH);
    OutputFile file{path};

    const Trace history =
        trace.empty() ? commands::read_history(live) : trace_of_waits(trace, source);
    if (std::ranges::none_of(history.jobs, waits::has_started)) {
        throw std::runtime_error("sacct shows no job that has started, so nothing can be learned");
    }
    const waits::Model model = waits::learn(history, live.taken);
    file.write(waits::model_text(model));
    file.finish();

    std::vector<std::string> notes = cautions_about(model);
    for (std::string& note : notes_on(history)) notes.push_back(std::move(note));
    report_model(model, path, notes, json);
    return exit_fine;
}

int backtest_waits(const std::string& trace, const std::string& jobs_out, const Source& source,
                   bool json) {
    refuse_site_files(source);
    refuse_to_replace(trace, jobs_out);
    std::optional<OutputFile> file;
    if (!jobs_out.empty()) file.emplace(jobs_out);
    const Trace history = trace_of_waits(trace, source);
    const waits::BacktestResult result = waits::score_backtest(history);
    if (file) write_estimates(*file, history, result);

    if (json) {
        print_json({{"jobs", history.jobs.size()},
                    {"at_submission", json_of_scores(result.on_arrival)},
                    {"while_waiting", json_of_scores(result.while_waiting)},
                    {"notes", notes_on(history)}});
        return exit_fine;
    }
    print(
        fmt::format("Predicted {}, each from the past alone. Of the last 90%, {} started and "
                    "count below.\n",
                    counted(static_cast<double>(history.jobs.size()), "job"),
                    grouped(static_cast<double>(result.on_arrival.learned.count()))));
    for (const std::string& note : notes_on(history)) print(printable(note) + '\n');
    print_scores("At submission", result.on_arrival);
    print_scores("While waiting", result.while_waiting);
    return exit_fine;
}

}  // namespace fairway::cli
