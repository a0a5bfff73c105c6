// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/refund/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "analysis/charges/refund.hpp"
#include "analysis/charges/selection.hpp"
#include "base/wording.hpp"
#include "cli/table.hpp"
#include "cli/terminal.hpp"
#include "model/trace.hpp"

namespace fairway::cli {
namespace {

using state::ChangeKind;
using state::RunChange;

constexpr std::array<std::string_view, 4> change_kinds{"refund", "automatic_refund", "recount",
                                                       "undo"};
constexpr std::array<std::string_view, 3> price_sources{"assumed", "charged", "recounted"};

std::string label_of_run(const state::EndedRun& run) {
    return run.name.empty() ? std::to_string(run.job) : run.name;
}

/// What a change adds to the associations of one run.
state::Posting added_for(const RunChange& part) {
    state::Posting sum;
    for (const state::Posting& posting : part.postings) {
        if (posting.table != state::Table::associations) continue;
        sum.usage += posting.usage;
        sum.wall += posting.wall;
        sum.tres.insert(sum.tres.end(), posting.tres.begin(), posting.tres.end());
    }
    return sum;
}

std::string tres_named_by(std::uint32_t id, const ChangeReport& report) {
    const auto found = std::ranges::find(report.tres, id, &state::NamedId::id);
    return found != report.tres.end() ? found->name : "";
}

/// The one that the run's usage is in. The plugin knows where its partition was at the time.
std::string pool_of_run(const RunChange& part, const ChangeReport& report, const Cluster& cluster) {
    if (report.tres.empty() || part.postings.empty()) {
        return cluster.pools[pool_of_partition(cluster.pools, part.run.payer.partition)].name;
    }
    for (const state::TresUsage& each : added_for(part).tres) {
        std::string pool = pool_carried_by(tres_named_by(each.id, report));
        if (!pool.empty()) return pool;
    }
    return std::string{default_pool_name};
}

/// Sums of fractions have stray last digits.
double as_percent(double part) {
    return std::round(part * 1e11) / 1e9 + 0.0;
}

Json json_of_run(const RunChange& part, const ChangeReport& report, const Cluster& cluster) {
    const state::EndedRun& run = part.run;
    const state::Posting added = added_for(part);
    Json json{{"job", label_of_run(run)},
              {"job_id", run.job},
              {"user", run.user},
              {"account", run.account},
              {"partition", run.payer.partition},
              {"state", run.state},
              {"start", to_epoch(run.start)},
              {"end", to_epoch(run.end)},
              {"billed", charges::billed_for(run)},
              {"price", price_sources.at(static_cast<std::size_t>(part.price))},
              {"percent_before", as_percent(part.before)},
              {"percent", as_percent(part.before + part.fraction)},
              {"usage", added.usage},
              {"wall_seconds", added.wall}};
    if (const auto assumed = report.assumed.find({run.job, run.start});
        assumed != report.assumed.end()) {
        json["assumed"] = assumed->second.names();
    }
    if (report.tres.empty()) return json;
    Json& tres = json["tres_seconds"] = Json::object();
    for (const auto& [id, usage] : added.tres) {
        const std::string name = tres_named_by(id, report);
        tres[name] = tres.value(name, 0.0) + usage;
    }
    if (!cluster.pools.empty()) json["pool"] = pool_of_run(part, report, cluster);
    return json;
}

Json json_of_change(const ChangeReport& report, const Cluster& cluster) {
    const state::Change& change = report.change;
    const bool is_made = change.number != 0 && !report.is_dry_run;
    Json runs = Json::array();
    for (const RunChange& part : change.runs) runs.push_back(json_of_run(part, report, cluster));
    return {{"id", is_made ? Json(change.number) : Json()},
            {"kind", change_kinds.at(static_cast<std::size_t>(change.kind))},
            {"time", is_made ? Json(to_epoch(change.at)) : Json()},
            {"who", change.who},
            {"reason", change.reason},
            {"undoes", change.undoes != 0 ? Json(change.undoes) : Json()},
            {"usage", state::added_usage(change)},
            {"runs", std::move(runs)}};
}

std::string refund_cell(const RunChange& part) {
    const double before = as_percent(part.before);
    const double after = as_percent(part.before + part.fraction);
    if (part.fraction == 0) return fmt::format("{:g}% already", before);
    return before == 0 ? fmt::format("{:g}%", after) : fmt::format("{:g}% to {:g}%", before, after);
}

std::string table_of_runs(const ChangeReport& report, const Cluster& cluster, bool with_pools,
                          std::string_view indent) {
    std::vector<Column> columns{{"JOB"},
                                {"USER"},
                                {"ACCOUNT"},
                                {"START"},
                                {"STATE"},
                                {"BILLED", Align::right},
                                {"REFUND", Align::right},
                                {"USAGE", Align::right}};
    if (with_pools) columns.push_back({"POOL"});
    Table table{std::move(columns)};
    for (const RunChange& part : report.change.runs) {
        const state::EndedRun& run = part.run;
        table.add({label_of_run(run), run.user, run.account, charges::sacct_time(run.start),
                   run.state, grouped(charges::billed_for(run)), refund_cell(part),
                   with_sign(added_for(part).usage),
                   with_pools ? pool_of_run(part, report, cluster) : ""});
    }
    return table.text(true, indent);
}

std::string outcome_of_undo(const ChangeReport& report, bool has_effect) {
    const state::Change& change = report.change;
    if (!has_effect)
        return fmt::format("Change {} is already undone; nothing was changed.", change.undoes);
    const std::string usage = with_sign(state::added_usage(change));
    if (report.is_dry_run) {
        return fmt::format("Undoing change {} would change usage by {}. Nothing was changed.",
                           change.undoes, usage);
    }
    return fmt::format("Change {} is undone, as change {}. Usage has changed by {}.", change.undoes,
                       change.number, usage);
}

std::string outcome_of_change(const ChangeReport& report, const Snapshot& snapshot) {
    const state::Change& change = report.change;
    const auto moved = static_cast<double>(std::ranges::count_if(
        change.runs, [](const RunChange& part) { return part.fraction != 0; }));
    if (change.kind == ChangeKind::undo) {
        return outcome_of_undo(report, moved > 0 || change.number != 0 || !change.postings.empty());
    }
    if (change.runs.empty()) return "No run fits; nothing was changed.";
    if (moved == 0) return "All of that is already refunded; nothing was changed.";
    const std::string amount =
        fmt::format("{} of usage off, for {}", grouped(std::abs(state::added_usage(change))),
                    counted(moved, "run"));
    if (report.is_dry_run)
        return fmt::format("The refund would take {}. Nothing was changed.", amount);
    return fmt::format("Refund {0} has taken {1}. '{2} --undo {0}' takes it back.", change.number,
                       amount, snapshot.command("refund"));
}

std::string what_was_done(const state::Change& change, const state::ChangeLog& log) {
    if (change.kind == ChangeKind::undo) return fmt::format("undo of {}", change.undoes);
    std::string text = change.kind == ChangeKind::recount ? "recount" : "refund";
    const auto is_undone = [&](const RunChange& part) { return log.is_undone(change, part); };
    if (log.is_undone(change)) return text + ", undone";
    return std::ranges::any_of(change.runs, is_undone) ? text + ", partly undone" : text;
}

std::string jobs_of_change(const state::Change& change) {
    constexpr std::size_t most_named = 3;
    std::vector<std::string> labels;
    for (const RunChange& part : change.runs) {
        if (labels.size() > most_named) break;
        if (std::ranges::count(labels, label_of_run(part.run)) == 0)
            labels.push_back(label_of_run(part.run));
    }
    return labels.size() > most_named ? counted(static_cast<double>(change.runs.size()), "run")
                                      : first_few(labels);
}

}  // namespace

std::string with_sign(Usage usage) {
    return (usage >= 0.5 ? "+" : usage <= -0.5 ? "-" : "") + grouped(std::abs(usage));
}

void print_change(const ChangeReport& report, const Snapshot& snapshot, bool as_json) {
    const Cluster& cluster = snapshot.cluster;
    if (as_json) {
        Json json{{"cluster", cluster.name}, {"dry_run", report.is_dry_run}};
        json.update(json_of_change(report, cluster));
        json.update({{"notes", report.notes}, {"warnings", report.warnings}});
        print_json(std::move(json));
    } else {
        if (!report.change.runs.empty()) {
            print(table_of_runs(report, cluster, !cluster.pools.empty(), "") + "\n");
        }
        print(outcome_of_change(report, snapshot) + "\n");
        for (const std::string& note : report.notes) print(printable(note) + "\n");
    }
    for (const std::string& warning : report.warnings) print_message(warning);
}

void print_changes(const state::ChangeLog& log, const Snapshot& snapshot,
                   const std::function<bool(const state::EndedRun&)>& shows, bool as_json) {
    Json all = Json::array();
    Table table{{{"ID", Align::right},
                 {"WHEN"},
                 {"WHO"},
                 {"WHAT"},
                 {"JOBS"},
                 {"USAGE", Align::right},
                 {"REASON"}}};
    bool has_any = false;
    for (const state::Change* const whole : log.changes()) {
        ChangeReport shown{.change = *whole};
        state::Change& change = shown.change;
        if (shows)
            std::erase_if(change.runs, [&](const RunChange& part) { return !shows(part.run); });
        if (shows && change.runs.empty()) continue;
        has_any = true;
        if (as_json) {
            all.push_back(json_of_change(shown, snapshot.cluster));
            all.back()["undone"] = log.is_undone(change);
            continue;
        }
        table.add({std::to_string(change.number), charges::sacct_time(change.at), change.who,
                   what_was_done(change, log), jobs_of_change(change),
                   with_sign(state::added_usage(change)), change.reason});
    }
    if (as_json)
        return print_json({{"cluster", snapshot.cluster.name}, {"changes", std::move(all)}});
    print(has_any ? table.text()
          : shows ? "No refund fits.\n"
                  : "No usage has been refunded or recounted.\n");
}

}  // namespace fairway::cli
