// SPDX-License-Identifier: GPL-2.0-or-later

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "state/changes/own_usage.hpp"
#include "state/changes/planning.hpp"

namespace fairway::state {
namespace {

/// Adds the postings that turn one table of a reading into what a recount wants.
void post_differences(const UsageTable& wanted, const Reading& then, Table table,
                      std::vector<Posting>& postings) {
    const UsageTable& had = of_table(then.usage, table);
    const OwnUsage owners{then, table};
    const std::vector<double> none(std::max(wanted.columns(), had.columns()));
    std::map<std::uint32_t, std::pair<const double*, const double*>> rows;
    for (std::size_t row = 0; row < had.ids.size(); ++row) {
        rows[had.ids[row]] = {&had.values[row * had.columns()], none.data()};
    }
    for (std::size_t row = 0; row < wanted.ids.size(); ++row) {
        const std::uint32_t id = wanted.ids[row];
        if (!owners.knows(id)) {
            throw Refusal{fmt::format("slurmctld knows no {} with the id {}",
                                      table == Table::qos ? "QOS" : "association", id)};
        }
        rows.try_emplace(id, none.data(), nullptr).first->second.second =
            &wanted.values[row * wanted.columns()];
    }
    std::vector<std::size_t> columns;
    for (const std::uint32_t id : wanted.tres_ids) {
        columns.push_back(OwnUsage::column_of(had, id));
        if (columns.back() == had.columns()) {
            throw Refusal{fmt::format("slurmctld knows no TRES with the id {}", id)};
        }
    }

    const auto difference = [](double before, double after) {
        return std::abs(after - before) > 1e-12 * before ? after - before : 0;
    };
    for (const auto& [id, both] : rows) {
        const auto [before, after] = both;
        Posting posting{.table = table,
                        .id = id,
                        .usage = difference(before[0], after[0]),
                        .wall = difference(before[1], after[1])};
        for (std::size_t at = 0; at < columns.size(); ++at) {
            const double usage =
                difference(before[columns[at]], after[UsageTable::columns_before_tres + at]);
            if (usage != 0) posting.tres.push_back({.id = wanted.tres_ids[at], .usage = usage});
        }
        if (posting.usage != 0 || posting.wall != 0 || !posting.tres.empty()) {
            postings.push_back(std::move(posting));
        }
    }
}

}  // namespace

PlannedChange plan_recount(const Recount& recount, const Reading& then, const ChangeLog& log) {
    for (std::size_t at = then.entries; at < log.entries().size(); ++at) {
        const auto* const other = std::get_if<Change>(&log.entries()[at]);
        if (other == nullptr || other->kind == ChangeKind::automatic_refund) continue;
        throw Refusal{
            fmt::format("{} made change {} while the jobs were being counted; run the "
                        "recount again",
                        other->who, other->number)};
    }
    PlannedChange plan{.change = {.kind = ChangeKind::recount,
                                  .as_of = then.at,
                                  .basis = {.as_of = then.at,
                                            .entries = then.entries,
                                            .since = recount.since,
                                            .keeps_resets = recount.keeps_resets}},
                       // Even if nobody moves, later refunds go by it.
                       .has_effect = true};
    for (const Table table : {Table::associations, Table::qos}) {
        post_differences(of_table(recount.usage, table), then, table, plan.change.postings);
    }
    return plan;
}

}  // namespace fairway::state
