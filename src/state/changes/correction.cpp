// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/correction.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace fairway::state {
namespace {

UsageTable table_of_postings(const std::vector<Posting>& postings) {
    UsageTable table;
    auto& columns = table.tres_ids;
    const auto column_of = [&](std::uint32_t id) {
        return static_cast<std::size_t>(std::find(columns.begin(), columns.end(), id) -
                                        columns.begin());
    };
    for (const Posting& posting : postings) {
        for (const TresUsage& tres : posting.tres) {
            if (column_of(tres.id) == columns.size()) columns.push_back(tres.id);
        }
    }
    std::unordered_map<std::uint32_t, std::size_t> rows;
    for (const Posting& posting : postings) {
        const auto [found, is_new] = rows.try_emplace(posting.id, table.ids.size());
        if (is_new) table.ids.push_back(posting.id);
        table.values.resize(table.ids.size() * table.columns());
        double* const row = &table.values[found->second * table.columns()];
        row[0] += posting.usage;
        row[1] += posting.wall;
        for (const auto [id, usage] : posting.tres) {
            row[UsageTable::columns_before_tres + column_of(id)] += usage;
        }
    }
    return table;
}

}  // namespace

std::vector<Posting> carried_postings(const ChangeLog& log, const Timeline& timeline,
                                      const Change& change, const RunChange* part, Time now) {
    Timeline::Origin origin{.entry = log.position(change), .as_of = change.as_of};
    if (part != nullptr) {
        origin.start = part->run.start;
        origin.end = part->run.end;
    } else {
        // A file from before a recount has neither that nor any need of its undo.
        const Change* const undone = log.find(change.undoes);
        origin.start = origin.end = undone != nullptr ? undone->at : change.at;
        if (change.kind == ChangeKind::recount) origin.entry = change.basis.entries;
    }
    std::vector<Posting> postings = part != nullptr ? part->postings : change.postings;
    for (Posting& posting : postings) posting = timeline.carried(std::move(posting), origin, now);
    return postings;
}

UsageTable usage_rows(const ChangeLog& log, const std::vector<const Change*>& changes, Table table,
                      Time now) {
    std::vector<Posting> all;
    const auto gather = [&](const Change& change, const RunChange* part) {
        for (Posting& posting : carried_postings(log, log.timeline(), change, part, now)) {
            if (posting.table == table) all.push_back(std::move(posting));
        }
    };
    for (const Change* const change : changes) {
        gather(*change, nullptr);
        for (const RunChange& part : change->runs) gather(*change, &part);
    }
    return table_of_postings(all);
}

std::vector<PolicyRefund> policy_refunds(const ChangeLog& log,
                                         const std::vector<const Change*>& changes) {
    std::vector<PolicyRefund> refunds;
    for (const Change* const change : changes) {
        for (const RunChange& part : change->runs) {
            for (Stretch& stretch : log.timeline().policy_stretches(part.run)) {
                refunds.push_back({.stretch = std::move(stretch), .fraction = part.fraction});
            }
        }
    }
    return refunds;
}

}  // namespace fairway::state
