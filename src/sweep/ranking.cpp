// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <tuple>

#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "base/wording.hpp"

namespace fairway::sweep {
namespace {

const Measure& measure_named(const std::string& typed) {
    std::vector<std::string> keys;
    for (const Measure& measure : measures()) {
        if (equal_ignoring_case(measure.key, typed)) return measure;
        keys.emplace_back(measure.key);
    }
    throw UsageError(fmt::format("--rank-by has no figure '{}', only {}{}", typed, listed(keys),
                                 did_you_mean(typed, keys)));
}

std::string subject_in_words(const Goal& goal) {
    return (goal.subject == Goal::Subject::account ? "account " : "user ") + goal.name;
}

const simulator::Figures* figures_for(const Goal& goal, const simulator::Summary& summary) {
    if (goal.subject == Goal::Subject::all) return &summary.overall;
    const auto& rows = goal.subject == Goal::Subject::account ? summary.accounts : summary.users;
    auto row = std::find_if(rows.begin(), rows.end(),
                            [&](const auto& each) { return each.name == goal.name; });
    if (row == rows.end()) {
        row = std::find_if(rows.begin(), rows.end(), [&](const auto& each) {
            return equal_ignoring_case(each.name, goal.name);
        });
    }
    return row == rows.end() ? nullptr : &*row;
}

}  // namespace

Goal parse_goal(const std::string& text) {
    if (text.empty()) return {};
    Goal goal{.text = text};
    const std::size_t last = text.rfind(':');
    if (last != std::string::npos) {
        const std::size_t first = text.find(':');
        const std::string kind = text.substr(0, first);
        const bool of_account = equal_ignoring_case(kind, "account");
        if (last <= first + 1 || !(of_account || equal_ignoring_case(kind, "user"))) {
            throw UsageError("--rank-by takes FIGURE, account:NAME:FIGURE or user:NAME:FIGURE");
        }
        goal.subject = of_account ? Goal::Subject::account : Goal::Subject::user;
        goal.name = text.substr(first + 1, last - first - 1);
    }
    goal.measure = &measure_named(last == std::string::npos ? text : text.substr(last + 1));
    return goal;
}

void check_subject(const Goal& goal, const std::vector<std::string>& names) {
    // Jobs with no account run in root, which no file need name.
    if (goal.subject == Goal::Subject::all || goal.name == "root") return;
    if (is_among(goal.name, names)) return;
    throw UsageError(fmt::format("--rank-by: the trace has no {}{}", subject_in_words(goal),
                                 did_you_mean(goal.name, names)));
}

void check_ranked(const Results& results) {
    const Goal& goal = results.goal;
    if (goal.text.empty() || rank_runs(results, goal).front().value) return;
    std::vector<std::string> names;
    for (const RunResult& run : results.runs) {
        const simulator::Summary& summary = run.summary;
        if (const auto* const figures = figures_for(goal, summary)) {
            if (figures->jobs == 0) continue;
            throw std::runtime_error(
                "--rank-by: no run has a figure for " + goal_in_words(goal) +
                "; that takes users who compete, and results of this release of Fairway");
        }
        if (!names.empty()) continue;
        for (const auto& row :
             goal.subject == Goal::Subject::account ? summary.accounts : summary.users) {
            names.push_back(row.name);
        }
    }
    if (goal.subject == Goal::Subject::all) return;
    throw std::runtime_error(fmt::format("--rank-by: no run has a job of {} itself{}",
                                         subject_in_words(goal), did_you_mean(goal.name, names)));
}

std::optional<double> value_of(const Goal& goal, const RunResult& run) {
    const simulator::Figures* const figures = figures_for(goal, run.summary);
    if (figures == nullptr || figures->jobs == 0) return std::nullopt;
    return goal.measure->of(*figures);
}

std::string goal_in_words(const Goal& goal) {
    const std::string words{goal.measure->words};
    return goal.subject == Goal::Subject::all ? words : words + " of " + subject_in_words(goal);
}

std::size_t jobs_skipped(const RunResult& run) {
    std::size_t jobs = 0;
    for (const auto& [cause, count] : run.skipped) jobs += count;
    return jobs;
}

std::vector<Place> rank_runs(const Results& results, const Goal& goal) {
    std::size_t fewest = std::numeric_limits<std::size_t>::max();
    for (const RunResult& run : results.runs) fewest = std::min(fewest, jobs_skipped(run));
    std::vector<Place> places;
    places.reserve(results.runs.size());
    for (const RunResult& run : results.runs) {
        places.push_back({.run = places.size(),
                          .value = value_of(goal, run),
                          .jobs_missing = jobs_skipped(run) - fewest});
    }
    // Sums of the same jobs in another order differ in their last bits, and must still tie.
    const auto rounded = [](std::optional<double> value) {
        return std::round(value.value_or(0) * 1e6);
    };
    const double sign = goal.measure->unit == Measure::Unit::part ? -1 : 1;
    const auto merit = [&](const Place& place) {
        return std::tuple{!place.value, place.jobs_missing > 0, sign * rounded(place.value)};
    };
    const auto order = [&](const Place& place) {
        const simulator::Figures& overall = results.runs[place.run].summary.overall;
        return std::tuple{merit(place), -rounded(overall.fairness), overall.waits.longest,
                          place.run};
    };
    std::sort(places.begin(), places.end(),
              [&](const Place& one, const Place& other) { return order(one) < order(other); });
    for (std::size_t at = 0; at < places.size() && places[at].value; ++at) {
        const bool ties = at > 0 && merit(places[at]) == merit(places[at - 1]);
        places[at].rank = ties ? places[at - 1].rank : at + 1;
    }
    return places;
}

}  // namespace fairway::sweep
