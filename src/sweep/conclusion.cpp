// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/conclusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <string_view>

#include "base/wording.hpp"
#include "simulator/results/comparison.hpp"
#include "sweep/ranking.hpp"

namespace fairway::sweep {
namespace {

using Sentences = std::vector<std::string>;
using Places = std::vector<Place>;

std::string wait_text(double seconds) {
    return figure_text(seconds, Measure::Unit::seconds);
}

std::string part_text(std::optional<double> part) {
    return figure_text(part, Measure::Unit::part);
}

std::string jobs_text(std::size_t jobs) {
    return counted(static_cast<double>(jobs), "job");
}

/// The runs of `places` that pass `test`, as the start of a sentence; empty if none does.
std::string runs_that(const Results& results, std::span<const Place> places, auto test) {
    std::vector<std::size_t> numbers;
    for (const Place& place : places) {
        if (test(place)) numbers.push_back(results.runs[place.run].number);
    }
    std::sort(numbers.begin(), numbers.end());
    return numbers.empty() ? "" : 'R' + runs_in_words(numbers).substr(1);
}

void add_lost_work(Sentences& sentences, const RunResult& run, const std::string& opening) {
    const simulator::Figures& overall = run.summary.overall;
    if (overall.interrupted == 0) return;
    sentences.push_back(fmt::format(
        "{} interrupts {}, which loses {} of work.", opening, jobs_text(overall.interrupted),
        figure_text(overall.lost_cpu_seconds, Measure::Unit::cpu_seconds)));
}

/// With less competition than this, a few jobs decide the fairness.
constexpr double little_competition = 0.05;

bool hardly_competed(const RunResult& run) {
    return run.summary.usage_competed.value_or(1) < little_competition;
}

std::string doubt_of_fairness() {
    return fmt::format(" had competition for under {} of the usage, so fairness says little.",
                       percent(little_competition));
}

Sentences about_one(const RunResult& run) {
    const simulator::Summary& summary = run.summary;
    const simulator::Figures& overall = summary.overall;
    if (overall.jobs == 0) return {"No job started."};
    Sentences sentences{fmt::format("The median wait is {}, the mean {} and the longest {}.",
                                    wait_text(overall.waits.median), wait_text(overall.waits.mean),
                                    wait_text(overall.waits.longest))};
    if (overall.fairness) sentences.push_back("Fairness is " + part_text(overall.fairness) + '.');
    const auto shortfall = [](const simulator::Figures& row) {
        return row.competed ? row.competed->owed - row.competed->received : 0;
    };
    const auto worst = std::max_element(
        summary.accounts.begin(), summary.accounts.end(),
        [&](const auto& one, const auto& other) { return shortfall(one) < shortfall(other); });
    if (worst != summary.accounts.end() && shortfall(*worst) >= 0.001) {
        sentences.back() += fmt::format(
            " Account {} falls shortest: while users competed, it was owed {} of the usage and "
            "received {}.",
            worst->name, part_text(worst->competed->owed), part_text(worst->competed->received));
    }
    if (hardly_competed(run)) sentences.push_back("The run" + doubt_of_fairness());
    if (summary.recorded) {
        sentences.push_back(fmt::format("The trace records a median wait of {} and a mean of {}.",
                                        wait_text(summary.recorded->median),
                                        wait_text(summary.recorded->mean)));
    }
    add_lost_work(sentences, run, "The run");
    if (const std::size_t skipped = jobs_skipped(run); skipped > 0) {
        sentences.push_back(fmt::format("{} never ran.", jobs_text(skipped)));
    }
    return sentences;
}

std::string verdict(const Results& results, const Places& places) {
    const Goal& goal = results.goal;
    const Place& best = places.front();
    const std::string value = figure_text(best.value, goal.measure->unit);
    const auto ties = [&](const Place& place) { return place.rank == best.rank; };
    if (ties(places.back())) {
        return fmt::format("All {} runs have the same {}: {}.", places.size(), goal_in_words(goal),
                           value);
    }
    const RunResult& winner = results.runs[best.run];
    const bool any_missing = std::any_of(places.begin(), places.end(),
                                         [](const Place& place) { return place.jobs_missing > 0; });
    std::string text = ties(places[1]) ? runs_that(results, places, ties) + " share"
                                       : fmt::format("Run {} ({}) has", winner.number, winner.name);
    text += fmt::format(
        " the best {}{}: {}", goal_in_words(goal),
        any_missing && best.jobs_missing == 0 ? " among the runs that skipped fewest jobs" : "",
        value);
    // Run 1 is usually what the site has today.
    auto other = std::find_if(places.begin(), places.end(),
                              [&](const Place& place) { return place.run == 0 && !ties(place); });
    if (other == places.end()) other = std::find_if_not(places.begin(), places.end(), ties);
    if (!other->value || other->jobs_missing > 0) return text + '.';
    return text + fmt::format(", against {} in run {}.",
                              figure_text(other->value, goal.measure->unit),
                              results.runs[other->run].number);
}

/// What the winner costs in the two figures that a good mean can hide.
std::string price(const Results& results, const RunResult& winner) {
    const simulator::Figures& own = winner.summary.overall;
    std::string text = fmt::format(
        "In run {} fairness is {}, and the longest wait {}.", winner.number,
        own.fairness ? part_text(own.fairness) : "unknown", wait_text(own.waits.longest));
    const auto add_better = [&](const char* figure, const char* words) {
        const Goal goal = parse_goal(figure);
        const Place best = rank_runs(results, goal).front();
        const RunResult& run = results.runs[best.run];
        const std::string value = figure_text(best.value, goal.measure->unit);
        if (jobs_skipped(run) > jobs_skipped(winner) ||
            value == figure_text(value_of(goal, winner), goal.measure->unit)) {
            return;
        }
        text += fmt::format(" Run {} {} {}.", run.number, words, value);
    };
    add_better("fairness", "is the fairest, at");
    add_better("longest-wait", "keeps the longest wait to");
    return text;
}

void add_changes(Sentences& sentences, const RunResult& first, const RunResult& run) {
    const auto changes = simulator::compare(first.summary.accounts, run.summary.accounts);
    if (changes.size() < 2) return;
    Sentences parts;
    const auto add = [&](const simulator::WaitChange& change, const char* verb) {
        parts.push_back(fmt::format("account {} {} most (mean wait {} to {})", change.name, verb,
                                    wait_text(change.before), wait_text(change.after)));
    };
    if (changes.front().gain() > 0) add(changes.front(), "gains");
    if (changes.back().gain() < 0) add(changes.back(), "loses");
    if (parts.empty()) return;
    sentences.push_back(fmt::format("From run {} to run {}, over all their jobs, {}.", first.number,
                                    run.number, listed(parts)));
}

bool owe_the_same(const RunResult& one, const RunResult& other) {
    const auto same = [](const auto& rows, const auto& others) {
        std::map<std::string_view, double> owed;
        for (const simulator::Figures& row : rows) owed[row.name] += row.share_owed.value_or(0);
        for (const simulator::Figures& row : others) owed[row.name] -= row.share_owed.value_or(0);
        return std::all_of(owed.begin(), owed.end(),
                           [](const auto& entry) { return std::abs(entry.second) < 1e-9; });
    };
    return same(one.summary.accounts, other.summary.accounts) &&
           same(one.summary.users, other.summary.users);
}

void add_doubts(Sentences& sentences, const Results& results, const Places& places) {
    const Place& best = places.front();
    const RunResult& winner = results.runs[best.run];
    const auto add = [&](auto test, const std::string& text) {
        const std::string runs = runs_that(results, places, test);
        if (!runs.empty()) sentences.push_back(runs + text);
    };
    add([](const Place& place) { return place.jobs_missing > 0; },
        " skipped jobs that others ran. Such a run is ranked after the others, since a job that "
        "never runs never waits.");
    add(
        [&](const Place& place) {
            const RunResult& run = results.runs[place.run];
            return jobs_skipped(winner) > 0 && place.jobs_missing == best.jobs_missing &&
                   run.summary.skipped_digest != winner.summary.skipped_digest;
        },
        fmt::format(" ran jobs that run {} skipped, so their figures are not of the same jobs.",
                    winner.number));
    add(
        [&](const Place& place) {
            const RunResult& run = results.runs[place.run];
            return run.skipped == winner.skipped && !owe_the_same(run, winner);
        },
        fmt::format(" had other shares than run {}. Each run's fairness is against its own.",
                    winner.number));
    add([&](const Place& place) { return hardly_competed(results.runs[place.run]); },
        doubt_of_fairness());
    // Two runs of a real controller on the same jobs differ by this much; see doc/simulate.md.
    const double noise = results.goal.measure->unit == Measure::Unit::part ? 0.01 : 0.05;
    add(
        [&](const Place& place) {
            return place.value && place.rank != best.rank && place.jobs_missing == 0 &&
                   std::abs(*place.value - *best.value) <= noise * *best.value;
        },
        fmt::format(" came within {} of the best, which may be chance.", percent(noise)));
}

}  // namespace

std::string runs_in_words(const std::vector<std::size_t>& numbers) {
    constexpr std::size_t most = 8;
    Sentences words;
    for (const std::size_t number : std::span{numbers}.first(std::min(numbers.size(), most))) {
        words.push_back(std::to_string(number));
    }
    if (numbers.size() > most) words.push_back(fmt::format("{} more", numbers.size() - most));
    return (numbers.size() == 1 ? "run " : "runs ") + listed(words);
}

std::vector<std::string> conclusion_of(const Results& results) {
    if (results.runs.size() == 1) return about_one(results.runs.front());
    const Places places = rank_runs(results, results.goal);
    if (!places.front().value) {
        return {fmt::format("No run has a figure for {}, so none is ranked.",
                            goal_in_words(results.goal))};
    }
    const RunResult& winner = results.runs[places.front().run];
    Sentences sentences{verdict(results, places), price(results, winner)};
    add_doubts(sentences, results, places);
    add_lost_work(sentences, winner, fmt::format("Run {}", winner.number));
    add_changes(sentences, results.runs.front(),
                results.runs[places[places.front().run == 0 ? 1 : 0].run]);
    return sentences;
}

}  // namespace fairway::sweep
