// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/recount/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "base/duration.hpp"
#include "base/wording.hpp"
#include "cli/refund/report.hpp"
#include "cli/table.hpp"
#include "cli/terminal.hpp"

namespace fairway::cli {
namespace {

/// A table that is cut short unless all is wanted.
class RecountSection {
public:
    RecountSection(std::string title, std::vector<Column> columns, bool shows_all)
        : title_(std::move(title)), table_(std::move(columns)), shows_all_(shows_all) {}

    void add(std::vector<std::string> cells) {
        if (++rows_ <= most_rows || shows_all_) table_.add(std::move(cells));
    }

    /// False if it is empty.
    bool print_any() const {
        if (rows_ == 0) return false;
        print("\n" + styled(printable(title_), Style::bold) + "\n" + table_.text(true, "  "));
        if (rows_ > most_rows && !shows_all_) {
            print(fmt::format("  and {} more; --all shows them\n",
                              grouped(static_cast<double>(rows_ - most_rows))));
        }
        return true;
    }

private:
    static constexpr std::size_t most_rows = 20;

    std::string title_;
    Table table_;
    bool shows_all_;
    std::size_t rows_ = 0;
};

std::string fair_share_cell(const std::optional<double>& fair_share) {
    return fair_share ? fmt::format("{:.6f}", *fair_share) : "";
}

/// `pool` is `no_index` for the usage of all pools together.
bool print_moves(const RecountReport& report, Index pool, bool shows_all) {
    const Cluster& cluster = report.count.snapshot().cluster;
    const auto figures_of = [&](const recount::Row& row) -> const recount::Figures& {
        return pool == no_index ? row.whole : row.pools[pool];
    };
    const bool has_fair_share = std::ranges::any_of(
        report.moves.rows,
        [&](const recount::Row& row) { return figures_of(row).fair_share_before.has_value(); });
    std::vector<Column> columns{
        {"WHO"}, {"USAGE", Align::right}, {"AFTER", Align::right}, {"CHANGE", Align::right}};
    if (has_fair_share)
        columns.insert(columns.end(), {{"FAIRSHARE", Align::right}, {"AFTER", Align::right}});
    RecountSection section{
        (report.applied != 0 ? "Who has moved" : "Who would move") + in_pool(cluster, pool),
        std::move(columns), shows_all};
    for (const recount::Row& row : report.moves.rows) {
        const recount::Figures& figures = figures_of(row);
        if (!figures.moves() || row.association == 0) continue;
        section.add({association_label(cluster, row.association), grouped(figures.before),
                     grouped(figures.after),
                     with_sign(figures.usage_moves ? figures.after - figures.before : 0),
                     fair_share_cell(figures.fair_share_before),
                     fair_share_cell(figures.fair_share_after)});
    }
    return section.print_any();
}

bool print_budget_moves(const RecountReport& report, bool shows_all) {
    RecountSection section{"Budgets, in minutes",
                           {{"OF"},
                            {"RESOURCE"},
                            {"LIMIT", Align::right},
                            {"SPENT", Align::right},
                            {"AFTER", Align::right},
                            {""}},
                           shows_all};
    for (const recount::BudgetMove& budget : report.moves.budgets) {
        const bool runs_out = budget.before < budget.limit && budget.after >= budget.limit;
        section.add({budget.owner, budget.resource, grouped(budget.limit), grouped(budget.before),
                     grouped(budget.after), runs_out ? "runs out" : ""});
    }
    return section.print_any();
}

void print_unexplained(const RecountReport& report, bool shows_all) {
    std::vector<const recount::Row*> rows;
    for (const recount::Row& row : report.moves.rows) {
        if (row.unexplained != 0) rows.push_back(&row);
    }
    std::ranges::stable_sort(rows, std::greater{},
                             [](const auto* row) { return std::abs(row->unexplained); });
    RecountSection section{"Usage that the records do not explain",
                           {{"WHO"}, {"UNEXPLAINED", Align::right}},
                           shows_all};
    for (const recount::Row* const row : rows) {
        section.add({association_label(report.count.snapshot().cluster, row->association),
                     with_sign(row->unexplained)});
    }
    if (!section.print_any()) return print("The records explain all of the present usage.\n");
    print(
        "  A recount drops usage that has no record (+), and charges what the records have beyond "
        "the usage (-).\n");
}

std::string recount_outcome(const RecountReport& report) {
    if (report.applied != 0) {
        return fmt::format("Recount {0} is applied. '{1} --undo {0}' takes it back.",
                           report.applied, report.count.snapshot().command("recount"));
    }
    if (!report.flaws.empty()) return "Nothing was changed, and --apply would refuse.";
    if (!report.hindrance.empty())
        return "Nothing was changed, and --apply would refuse: " + report.hindrance + ".";
    return "Nothing was changed. The same command with --apply makes it so.";
}

Json json_of_figures(const recount::Figures& figures) {
    const auto or_null = [](const std::optional<double>& figure) {
        return figure ? Json(*figure) : Json();
    };
    return {{"usage_before", figures.before},
            {"usage_after", figures.after},
            {"fair_share_before", or_null(figures.fair_share_before)},
            {"fair_share_after", or_null(figures.fair_share_after)},
            {"moves", figures.moves()}};
}

Json json_of_recounted(const recount::Row& row, const Cluster& cluster) {
    const AssociationName& name = cluster.names[row.association];
    Json json{{"account", name.account}, {"user", name.user}, {"partition", name.partition}};
    json.update(json_of_figures(row.whole));
    json["moves"] = row.moves();
    json["unexplained"] = row.unexplained;
    for (std::size_t pool = 0; pool < row.pools.size(); ++pool) {
        json["pools"][cluster.pools[pool].name] = json_of_figures(row.pools[pool]);
    }
    return json;
}

}  // namespace

void print_recount(const RecountReport& report, bool shows_all) {
    const recount::Count& count = report.count;
    const Cluster& cluster = count.snapshot().cluster;
    const Seconds half_life = cluster.settings.half_life;
    print(fmt::format(
        "Counted {}, at today's weights and with {}.\nUsage is {} before, and {} after.\n",
        counted(static_cast<double>(count.runs()), "run"),
        half_life > Seconds{0} ? "a half-life of " + in_words(half_life) : "no decay",
        grouped(report.moves.before), grouped(report.moves.after)));
    if (count.refunded() >= 0.5)
        print(fmt::format("Refunds are kept, and take {} off.\n", grouped(count.refunded())));

    bool has_moves = print_moves(report, no_index, shows_all);
    for (Index pool = 0; pool < cluster.pools.size(); ++pool)
        has_moves |= print_moves(report, pool, shows_all);
    has_moves |= print_budget_moves(report, shows_all);
    if (!has_moves) print(report.applied != 0 ? "Nobody has moved.\n" : "Nobody would move.\n");
    const auto is_unexplained = [](const recount::Row& row) { return row.unexplained != 0; };
    if (has_moves && std::ranges::none_of(report.moves.rows, is_unexplained)) print("\n");
    print_unexplained(report, shows_all);

    print("\n");
    for (const auto* const sentences : {&report.notes, &report.unseen}) {
        for (const std::string& sentence : *sentences) print(printable(sentence) + "\n");
    }
    for (const RecordFlaw& flaw : report.flaws)
        print(styled(printable(flaw.text), Style::yellow) + "\n");
    print(printable(recount_outcome(report)) + "\n");
}

void print_recount_json(const RecountReport& report) {
    const Snapshot& snapshot = report.count.snapshot();
    Json associations = Json::array();
    for (const recount::Row& row : report.moves.rows)
        associations.push_back(json_of_recounted(row, snapshot.cluster));
    Json budgets = Json::array();
    for (const recount::BudgetMove& budget : report.moves.budgets) {
        budgets.push_back({{"owner", budget.owner},
                           {"resource", budget.resource},
                           {"limit", budget.limit},
                           {"spent_before", budget.before},
                           {"spent_after", budget.after}});
    }
    Json flaws = Json::array();
    for (const RecordFlaw& flaw : report.flaws)
        flaws.push_back({{"kind", flaw.kind}, {"text", flaw.text}});
    print_json({{"cluster", snapshot.cluster.name},
                {"time", to_epoch(snapshot.taken)},
                {"applied", report.applied != 0},
                {"id", report.applied != 0 ? Json(report.applied) : Json()},
                {"runs", report.count.runs()},
                {"usage_before", report.moves.before},
                {"usage_after", report.moves.after},
                {"refunded", report.count.refunded()},
                {"unexplained", report.moves.unexplained},
                {"associations", std::move(associations)},
                {"budgets", std::move(budgets)},
                {"flaws", std::move(flaws)},
                {"notes", report.notes},
                {"unseen", report.unseen}});
}

}  // namespace fairway::cli
