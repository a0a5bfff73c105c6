// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/when/starts.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "analysis/when/words.hpp"

namespace fairway::cli {
namespace {

Json epoch_or_null(Time time) {
    return time != no_time ? Json(to_epoch(time)) : Json();
}

Json text_or_null(std::string_view text) {
    return text.empty() ? Json() : Json(text);
}

}  // namespace

CLI::Option* add_model_option(CLI::App& app, std::string& path) {
    return app.add_option("--model", path, "The model of waits, if not the one beside slurm.conf")
        ->type_name("FILE");
}

waits::LoadedModel model_for(const std::string& path, const Snapshot& snapshot) {
    waits::LoadedModel loaded =
        waits::load_model(path.empty() ? waits::default_model_path(snapshot) : path, snapshot);
    // Many sites have none, but one that was asked for by name should be there.
    if (!path.empty()) loaded.missing = false;
    if (loaded.missing) loaded.trouble.clear();
    return loaded;
}

void report_model_trouble(const when::Estimator& estimator) {
    if (!estimator.trouble().empty()) print_message(estimator.trouble());
}

Json start_json(const when::Start& start) {
    const bool lacks_bound = start.is_known() && start.bound == no_time;
    return {{"likely", epoch_or_null(start.likely)},
            {"bound", epoch_or_null(start.bound)},
            {"basis", text_or_null(when::name_of(start.basis))},
            {"planned", epoch_or_null(start.planned)},
            {"not_before", epoch_or_null(start.not_before)},
            {"no_time", text_or_null(start.why_no_time)},
            {"no_bound", text_or_null(lacks_bound ? start.why_no_bound : "")}};
}

void add_estimator_json(const when::Estimator& estimator, Json& report) {
    report["model"] = nullptr;
    if (const waits::Model* const model = estimator.model()) {
        report["model"] = {{"from", to_epoch(model->from)},
                           {"until", to_epoch(model->until)},
                           {"jobs", model->jobs}};
    }
    report["model_trouble"] = text_or_null(estimator.trouble());
    report["start_notes"] = estimator.notes();
}

void add_start_columns(const when::Estimator& estimator, std::vector<Column>& columns) {
    columns.push_back({"START"});
    if (estimator.model() == nullptr) return;
    columns.push_back({"9 IN 10 BY"});
    columns.push_back({"BASIS"});
}

void add_start_cells(const when::Estimator& estimator, const when::Start& start,
                     std::vector<std::string>& cells) {
    const bool has_model = estimator.model() != nullptr;
    if (start.is_known()) {
        cells.push_back(when::clock_time(start.likely) +
                        (start.basis == when::Basis::slurm && !has_model ? " (Slurm's)" : ""));
    } else {
        const bool is_far = start.not_before > estimator.inquiry().snapshot.taken;
        cells.push_back(is_far ? "after " + when::clock_time(start.not_before) : "-");
    }
    if (!has_model) return;
    cells.push_back(start.bound != no_time ? when::clock_time(start.bound) : "-");
    cells.emplace_back(start.is_known() ? when::name_of(start.basis) : "-");
}

std::string start_legend(const when::Estimator& estimator) {
    constexpr std::string_view plan = "every job runs to its time limit, and no other is submitted";
    if (estimator.model() != nullptr) {
        return fmt::format("A start is learned from this site's waits, or is a plan in which {}.",
                           plan);
    }
    return fmt::format("These starts are a plan in which {}. No bound is claimed, as {}.", plan,
                       estimator.why_no_model());
}

}  // namespace fairway::cli
