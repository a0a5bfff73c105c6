// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/when/estimator.hpp"
#include "cli/command.hpp"
#include "cli/table.hpp"

namespace CLI {
class Option;
}

// What `when`, `why` and `queue --start` have in common.

namespace fairway::cli {

CLI::Option* add_model_option(CLI::App& app, std::string& path);

/// `path` is empty for the site's own model.
[[nodiscard]] waits::LoadedModel model_for(const std::string& path, const Snapshot& snapshot);

/// Says on standard error why a model that is there is not used.
void report_model_trouble(const when::Estimator& estimator);

[[nodiscard]] Json start_json(const when::Start& start);

/// Adds `model`, `model_trouble` and `start_notes`.
void add_estimator_json(const when::Estimator& estimator, Json& report);

/// START, and with a model also BY and BASIS.
void add_start_columns(const when::Estimator& estimator, std::vector<Column>& columns);
void add_start_cells(const when::Estimator& estimator, const when::Start& start,
                     std::vector<std::string>& cells);

/// What those columns mean, as a sentence.
[[nodiscard]] std::string start_legend(const when::Estimator& estimator);

}  // namespace fairway::cli
