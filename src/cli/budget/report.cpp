// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/budget/report.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/when/words.hpp"
#include "analysis/why/obstacles/limit.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"
#include "cli/table.hpp"
#include "cli/why/printing.hpp"

namespace fairway::cli {
namespace budget_report {
namespace {

using budget::Budget;

std::string refill_cell(const Budget& one) {
    if (!one.refill.does) return "?";
    if (!*one.refill.does) return "never";
    std::vector<std::string> ways;
    if (one.refill.decays()) ways.push_back("half in " + in_words(one.refill.half_life));
    if (one.next_reset != no_time) {
        const std::string moment = when::clock_time(one.next_reset);
        ways.push_back("all on " + moment.substr(0, moment.find(' ')));
    }
    return listed(ways);
}

std::string end_cell(const Budget& one) {
    if (!one.enforced) return "not enforced";
    if (std::isnan(one.spent)) return "?";
    if (one.spent >= one.limit) return "spent";
    if (one.runs_out) return when::clock_time(*one.runs_out);
    return one.rate > 0 ? "never" : "not in use";
}

}  // namespace
}  // namespace budget_report

Json budget_json(const Cluster& cluster, const budget::Budget& budget) {
    const auto [is_qos, at] = budget.owner;
    const AssociationName name = is_qos ? AssociationName{} : cluster.names[at];
    const auto moment = [](Time time) { return time == no_time ? Json() : Json(to_epoch(time)); };
    Json replacements = Json::array();
    for (const Index qos : budget.replaced_by) replacements.push_back(cluster.qos[qos].name);
    return {{"owner", why::owner_of(cluster, budget.owner)},
            {"account", name.account},
            {"user", name.user},
            {"partition", name.partition},
            {"qos", is_qos ? cluster.qos[at].name : ""},
            {"name", budget.kind->qos_name},
            {"tres", budget.tres == no_index ? "" : cluster.tres[budget.tres]},
            {"limit", budget.limit},
            {"spent", budget.spent},
            {"held", budget.held},
            {"left", why::left_of(budget)},
            {"refills", or_null(budget.refill.does)},
            {"half_life_seconds",
             budget.refill.decays() ? Json(budget.refill.half_life.count()) : Json()},
            {"next_reset", moment(budget.next_reset)},
            {"rate", budget.rate},
            {"runs_out", moment(budget.runs_out.value_or(no_time))},
            {"enforced", budget.enforced},
            {"blocks", budget.blocks},
            {"replaced_by", std::move(replacements)}};
}

Json budgets_json(const Cluster& cluster, std::span<const budget::Budget> budgets) {
    Json list = Json::array();
    for (const budget::Budget& one : budgets) list.push_back(budget_json(cluster, one));
    return list;
}

std::string budgets_table(const Cluster& cluster, std::span<const budget::Budget> budgets) {
    Table table{{{"OWNER"},
                 {"MINUTES OF"},
                 {"LIMIT", Align::right},
                 {"SPENT", Align::right},
                 {"HELD", Align::right},
                 {"LEFT", Align::right},
                 {"REFILLS"},
                 {"RUNS OUT"}}};
    for (const budget::Budget& one : budgets) {
        table.add({why::owner_of(cluster, one.owner),
                   one.tres == no_index ? "wall" : cluster.tres[one.tres], grouped(one.limit),
                   grouped(one.spent), grouped(one.held), grouped(why::left_of(one)),
                   budget_report::refill_cell(one), budget_report::end_cell(one)},
                  one.blocks     ? Style::red
                  : one.enforced ? Style::plain
                                 : Style::dim);
    }
    return table.text();
}

std::string balance_file(std::span<const budget::Balance> balances, const std::string& unit,
                         Time taken) {
    Json list = Json::array();
    for (const budget::Balance& balance : balances) {
        list.push_back({{"user", balance.user},
                        {"project", balance.project},
                        {"value", static_cast<std::uint64_t>(std::min(balance.left, 0x1p63))}});
    }
    const Json file{{"version", 1},
                    {"timestamp", to_epoch(taken)},
                    {"config", {{"unit", unit}, {"project_type", "project"}}},
                    {"balances", std::move(list)}};
    return file.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace fairway::cli
