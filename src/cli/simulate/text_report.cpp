// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "base/wording.hpp"
#include "cli/simulate/reports.hpp"
#include "cli/table.hpp"
#include "simulator/results/comparison.hpp"
#include "sweep/conclusion.hpp"
#include "sweep/ranking.hpp"

namespace fairway::cli::simulate {
namespace {

using Cells = std::vector<std::string>;
using simulator::Figures;
using simulator::WaitChange;
using sweep::figure_text;
using sweep::Results;
using sweep::RunResult;
using Unit = sweep::Measure::Unit;

/// More runs than this get one line each, and no tables of their own.
constexpr std::size_t most_detailed_runs = 4;
constexpr std::size_t every_row = std::numeric_limits<std::size_t>::max();

std::string brief_span(double seconds) {
    return figure_text(seconds, Unit::seconds);
}

std::string percentage(std::optional<double> part) {
    return figure_text(part, Unit::part);
}

std::string signed_change(const WaitChange& change) {
    return fmt::format("{}{}", change.after < change.before ? '-' : '+',
                       brief_span(std::abs(change.after - change.before)));
}

/// The first `left` columns hold text, and the others figures.
Table table_of(const Cells& headings, std::size_t left) {
    std::vector<Column> columns;
    for (const std::string& heading : headings) {
        columns.push_back({heading, columns.size() < left ? Align::left : Align::right});
    }
    return Table{std::move(columns)};
}

Cells with_waits(Cells cells, const simulator::Waits& waits) {
    for (const double wait : {waits.mean, waits.median, waits.p95, waits.longest}) {
        cells.push_back(brief_span(wait));
    }
    return cells;
}

Cells with_figures(Cells cells, const Figures& figures) {
    cells.push_back(std::to_string(figures.jobs));
    if (figures.jobs == 0) {
        cells.insert(cells.end(), 5, "-");
    } else {
        cells = with_waits(std::move(cells), figures.waits);
        cells.push_back(figure_text(figures.bounded_slowdown, Unit::ratio));
    }
    cells.push_back(percentage(figures.utilisation));
    return cells;
}

Cells with_lost_work(Cells cells, const Figures& figures) {
    cells.push_back(std::to_string(figures.interrupted));
    cells.push_back(figure_text(figures.lost_cpu_seconds, Unit::cpu_seconds));
    return cells;
}

std::string heading(const std::string& text) {
    return '\n' + styled(printable(text), Style::bold) + '\n';
}

std::string causes_of(const SkipCounts& skipped) {
    Cells causes;
    for (const auto& [cause, count] : skipped) causes.push_back(fmt::format("{} {}", cause, count));
    return fmt::format("{}", fmt::join(causes, ", "));
}

std::string rest(std::size_t shown, std::size_t all) {
    return shown < all ? fmt::format("  and {} more; --top 0 shows all\n", all - shown) : "";
}

std::string overview(const Results& results) {
    const bool interrupts =
        std::any_of(results.runs.begin(), results.runs.end(),
                    [](const RunResult& run) { return run.summary.overall.interrupted > 0; });
    Cells headings{"Run", "Settings", "Policy",   "Jobs",        "Mean wait", "Median",
                   "95%", "Longest",  "Slowdown", "Utilisation", "Fairness"};
    if (interrupts) headings.insert(headings.end(), {"Interrupted", "Lost work"});
    Table table = table_of(headings, 3);
    for (const RunResult& run : results.runs) {
        const Figures& overall = run.summary.overall;
        Cells cells = with_figures({std::to_string(run.number), run.name, run.policy}, overall);
        cells.push_back(percentage(overall.fairness));
        table.add(with_lost_work(std::move(cells), overall));
    }
    if (const auto& recorded = results.runs.front().summary.recorded) {
        table.add(with_waits({"", "as recorded", "", ""}, *recorded), Style::dim);
    }
    return table.text();
}

/// Each run's figure for the goal, beside the two that it could hide.
std::string ranking_table(const Results& results) {
    const sweep::Goal& goal = results.goal;
    const bool is_overall = goal.subject == sweep::Goal::Subject::all;
    const bool has_column =
        is_overall && (goal.measure->key == "fairness" || goal.measure->key == "longest-wait");
    Cells headings{"Rank", "Run", "Settings", "Fairness", "Longest wait", ""};
    std::string title = sweep::goal_in_words(goal);
    title.front() = static_cast<char>(std::toupper(title.front()));
    if (!has_column) headings.insert(headings.begin() + 3, printable(title));
    Table table = table_of(headings, 3);
    for (const sweep::Place& place : sweep::rank_runs(results, goal)) {
        const RunResult& run = results.runs[place.run];
        Cells cells{place.rank ? std::to_string(*place.rank) : "-", std::to_string(run.number),
                    run.name};
        if (!has_column) cells.push_back(figure_text(place.value, goal.measure->unit));
        cells.push_back(percentage(run.summary.overall.fairness));
        cells.push_back(brief_span(run.summary.overall.waits.longest));
        if (place.jobs_missing > 0) {
            cells.push_back("skipped " +
                            counted(static_cast<double>(place.jobs_missing), "more job"));
        }
        table.add(std::move(cells), place.jobs_missing > 0 ? Style::yellow : Style::plain);
    }
    return heading("Ranked by " + sweep::goal_in_words(goal)) + table.text();
}

/// For a few runs. The names of a sweep's runs already tell what was varied.
std::string differing_settings(const Results& results, std::size_t top) {
    std::set<std::string> keys;
    Cells headings{"Setting"};
    for (const RunResult& run : results.runs) {
        headings.push_back(fmt::format("Run {}", run.number));
        for (const auto& [key, value] : run.settings) {
            if (!run.varied.contains(key)) keys.insert(key);
        }
    }
    if (keys.empty()) return "";
    Table table = table_of(headings, headings.size());
    const std::size_t shown = std::min(top, keys.size());
    std::for_each_n(keys.begin(), shown, [&](const std::string& key) {
        Cells cells{key};
        for (const RunResult& run : results.runs) {
            const auto found = run.settings.find(key);
            const bool is_set = found != run.settings.end() && !found->second.empty();
            cells.push_back(is_set ? found->second : "not set");
        }
        table.add(std::move(cells));
    });
    return heading("Settings that differ") + table.text(true, "  ") + rest(shown, keys.size());
}

std::string breakdown(const char* kind, const std::vector<Figures>& rows, std::size_t top) {
    Cells headings{kind,       "Jobs",        "Mean wait", "Median",    "95%", "Longest",
                   "Slowdown", "Utilisation", "Received",  "Contested", "Owed"};
    if (std::any_of(rows.begin(), rows.end(),
                    [](const Figures& row) { return row.interrupted > 0; })) {
        headings.insert(headings.end(), {"Interrupted", "Lost work"});
    }
    Table table = table_of(headings, 1);
    const std::size_t shown = std::min(top, rows.size());
    for (const Figures& row : std::span{rows}.first(shown)) {
        Cells cells = with_figures({row.name}, row);
        cells.insert(cells.end(), {percentage(row.share_received), percentage(row.share_contested),
                                   percentage(row.share_owed)});
        table.add(with_lost_work(std::move(cells), row));
    }
    return table.text(true, "  ") + rest(shown, rows.size());
}

/// Empty without pools.
std::string pools_table(const Results& results) {
    Table table = table_of({"Pool", "Run", "Jobs", "Mean wait", "Median", "95%", "Longest",
                            "Slowdown", "Utilisation", "Fairness"},
                           2);
    bool has_any = false;
    for (const RunResult& run : results.runs) {
        for (const auto& [overall, accounts] : run.summary.pools) {
            Cells cells = with_figures({overall.name, std::to_string(run.number)}, overall);
            cells.push_back(percentage(overall.fairness));
            table.add(std::move(cells));
            has_any = true;
        }
    }
    return has_any ? heading("By pool") + table.text() : "";
}

/// The largest gains, then the largest losses: `top` in all.
std::string gains_and_losses(const char* kind, std::vector<WaitChange> changes, std::size_t top) {
    std::erase_if(changes, [](const WaitChange& change) { return change.gain() == 0; });
    if (changes.empty()) return fmt::format("  {}: no mean wait changes\n", kind);
    std::span<const WaitChange> left_out{changes};
    for (std::size_t shown = 0; shown < top && !left_out.empty(); ++shown) {
        const bool takes_gain =
            left_out.back().gain() > 0 || (shown % 2 == 0 && left_out.front().gain() > 0);
        left_out = left_out.subspan(takes_gain ? 1 : 0, left_out.size() - 1);
    }
    Table table = table_of({kind, "", "Jobs", "Mean wait was", "Is", "Change"}, 2);
    for (const WaitChange& change : changes) {
        if (&change >= left_out.data() && &change < left_out.data() + left_out.size()) continue;
        const bool gains = change.gain() > 0;
        table.add({change.name, gains ? "gains" : "loses", std::to_string(change.jobs),
                   brief_span(change.before), brief_span(change.after), signed_change(change)},
                  gains ? Style::green : Style::red);
    }
    return table.text(true, "  ");
}

std::string details(const Results& results, std::size_t top) {
    const simulator::Summary& first = results.runs.front().summary;
    std::string text = differing_settings(results, top);
    for (const RunResult& run : results.runs) {
        const simulator::Summary& summary = run.summary;
        text += heading(fmt::format("Run {}: {}", run.number, run.name)) +
                breakdown("Account", summary.accounts, top) + '\n' +
                breakdown("User", summary.users, top) + '\n' +
                breakdown("CPUs", summary.sizes, every_row);
        for (const auto& [overall, accounts] : summary.pools) {
            if (accounts.empty()) continue;
            text += '\n' + breakdown(("Account in " + overall.name).c_str(), accounts, top);
        }
    }
    text +=
        "\nReceived is the part of all usage, and Contested the part while several had jobs "
        "waiting.\n";
    for (const RunResult& run : std::span{results.runs}.subspan(1)) {
        const simulator::Summary& summary = run.summary;
        text +=
            heading(fmt::format("Who gains and who loses in run {}, against run 1", run.number)) +
            gains_and_losses("Account", compare(first.accounts, summary.accounts), top) + '\n' +
            gains_and_losses("User", compare(first.users, summary.users), top) + '\n' +
            gains_and_losses("CPUs", compare(first.sizes, summary.sizes), every_row);
    }
    return text;
}

std::string extremes(const Results& results) {
    Table table = table_of(
        {"Run", "Account that gains most", "Loses most", "User who gains most", "Loses most"}, 5);
    const simulator::Summary& first = results.runs.front().summary;
    for (const RunResult& run : std::span{results.runs}.subspan(1)) {
        Cells cells{std::to_string(run.number)};
        for (const auto& changes : {compare(first.accounts, run.summary.accounts),
                                    compare(first.users, run.summary.users)}) {
            const auto cell = [](const WaitChange& change) {
                return change.name + ' ' + signed_change(change);
            };
            const bool any = !changes.empty();
            cells.push_back(any && changes.front().gain() > 0 ? cell(changes.front()) : "-");
            cells.push_back(any && changes.back().gain() < 0 ? cell(changes.back()) : "-");
        }
        table.add(std::move(cells));
    }
    return heading("Mean waits against run 1") + table.text() +
           "\n--report and --json have every run's accounts, users and job sizes.\n";
}

/// Each remark once, with the runs that it concerns unless it concerns all.
std::string remarks(const Results& results) {
    std::map<std::string, std::vector<std::size_t>> runs_of;
    for (const RunResult& run : results.runs) {
        Cells lines = run.notes;
        if (!run.skipped.empty()) lines.push_back("Jobs skipped: " + causes_of(run.skipped));
        if (!run.not_modelled.empty()) {
            lines.push_back(fmt::format("Not modelled: {}", fmt::join(run.not_modelled, "; ")));
        }
        for (const std::string& line : lines) runs_of[line].push_back(run.number);
    }
    std::string text = runs_of.empty() ? "" : "\n";
    for (const auto& [line, runs] : runs_of) {
        if (runs.size() < results.runs.size()) {
            text += fmt::format("Run {}: ", fmt::join(runs, ", "));
        }
        text += printable(line) + '\n';
    }
    return text;
}

}  // namespace

std::string text_report(const Results& results, std::size_t top) {
    const sweep::TraceFacts& trace = results.trace;
    std::string text = fmt::format("{}: {} job{}\n", printable(trace.file), trace.jobs,
                                   trace.jobs == 1 ? "" : "s");
    if (!trace.skipped.empty())
        text += "Rows skipped: " + printable(causes_of(trace.skipped)) + '\n';
    text += '\n' + overview(results);
    if (results.runs.size() > most_detailed_runs || !results.goal.text.empty()) {
        text += ranking_table(results);
    }
    text += pools_table(results);
    text += '\n';
    for (const std::string& line : sweep::conclusion_of(results)) text += printable(line) + '\n';
    if (results.runs.front().summary.overall.fairness) {
        text +=
            "Fairness is the part of the usage, while users competed, that went to those who "
            "were owed it.\n";
    }
    if (top == 0) top = every_row;
    return text + remarks(results) +
           (results.runs.size() <= most_detailed_runs ? details(results, top) : extremes(results));
}

}  // namespace fairway::cli::simulate
