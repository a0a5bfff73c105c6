// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's usage to and from tables. All need the locks `write_usage`.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "records/associations.hpp"
#include "slurm/compat/controller.hpp"
#include "state/changes/request.hpp"
#include "usage/payers.hpp"

namespace fairway::plugin {

/// Each one's own usage; an account's is that of its deleted children.
[[nodiscard]] state::UsageTable export_usage(AssociationRecords associations);
[[nodiscard]] state::UsageTable export_qos_usage();

/// Adds each row to the own usage of `owner(id)`, unless that is null. The sums of the tree are
/// left to `resum`.
void add_usage(const state::UsageTable& table,
               const std::function<slurmdb_assoc_rec_t*(std::uint32_t)>& owner);
void add_qos_usage(const state::UsageTable& table);

/// Calls `add(figure, value)` for each value of each row, with that figure of `record_of(id)`,
/// unless that is null.
template <typename RecordOf, typename Add>
void add_rows(const state::UsageTable& table, RecordOf record_of, Add add) {
    std::vector<Index> positions(table.tres_ids.size());
    std::transform(table.tres_ids.begin(), table.tres_ids.end(), positions.begin(), tres_position);
    for (std::size_t row = 0; row < table.ids.size(); ++row) {
        auto* const record = record_of(table.ids[row]);
        if (record == nullptr) continue;
        const double* const values = &table.values[row * table.columns()];
        add(record->usage_raw, values[0]);
        add(record->grp_used_wall, values[1]);
        for (std::size_t at = 0; at < positions.size(); ++at) {
            if (positions[at] >= record->tres_cnt) continue;
            add(record->usage_tres_raw[positions[at]],
                values[state::UsageTable::columns_before_tres + at]);
        }
    }
}

/// All but its time, its runs and its place in the record. Call it before `take_tree`.
[[nodiscard]] state::Reading read_all_usage(const Associations& associations);

}  // namespace fairway::plugin
