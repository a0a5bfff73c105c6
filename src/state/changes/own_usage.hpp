// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "state/changes/request.hpp"

namespace fairway::state {

using IdSet = std::unordered_set<std::uint32_t>;

[[nodiscard]] inline IdSet ids_in(const std::vector<NamedId>& named) {
    IdSet ids;
    for (const NamedId& each : named) ids.insert(each.id);
    return ids;
}

/// One table of a reading, by id.
class OwnUsage {
public:
    OwnUsage(const Reading& reading, Table table)
        : table_(of_table(reading.usage, table)),
          known_(ids_in(table == Table::qos ? reading.qos : reading.accounts)) {
        for (std::size_t row = 0; row < table_.ids.size(); ++row) rows_[table_.ids[row]] = row;
        if (table == Table::qos) return;
        for (const Link& link : reading.tree) known_.insert(link.child);
    }

    [[nodiscard]] bool knows(std::uint32_t id) const { return known_.contains(id); }

    /// Cuts a posting's figures down to what its owner has left, and takes them from that.
    void take(Posting& posting) {
        const auto row = rows_.find(posting.id);
        if (row == rows_.end()) return posting.scale(0);
        double* const values = &table_.values[row->second * table_.columns()];
        const auto take_from = [](double& left, double& figure) {
            figure = std::min(figure, std::max(left, 0.0));
            left -= figure;
        };
        take_from(values[0], posting.usage);
        take_from(values[1], posting.wall);
        for (auto& [id, usage] : posting.tres) {
            double none = 0;
            const std::size_t column = column_of(table_, id);
            take_from(column < table_.columns() ? values[column] : none, usage);
        }
    }

    /// `columns()` if it has none for that TRES.
    [[nodiscard]] static std::size_t column_of(const UsageTable& table, std::uint32_t tres) {
        const auto& ids = table.tres_ids;
        return UsageTable::columns_before_tres +
               static_cast<std::size_t>(std::find(ids.begin(), ids.end(), tres) - ids.begin());
    }

private:
    UsageTable table_;
    IdSet known_;
    std::unordered_map<std::uint32_t, std::size_t> rows_;
};

}  // namespace fairway::state
