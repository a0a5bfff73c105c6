// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/tables.hpp"

#include <algorithm>

#include "usage/figures.hpp"
#include "usage/payers.hpp"

namespace fairway::plugin {
namespace {

state::UsageTable empty_table() {
    state::UsageTable table;
    for (std::uint32_t at = 0; at < g_tres_count; ++at) {
        table.tres_ids.push_back(assoc_mgr_tres_array[at]->id);
    }
    return table;
}

template <typename Record>
void export_row(std::uint32_t id, const Record& record, state::UsageTable& table) {
    if (!has_usage(record)) return;
    table.ids.push_back(id);
    table.values.push_back(static_cast<double>(record.usage_raw));
    table.values.push_back(record.grp_used_wall);
    for (std::uint32_t at = 0; at < g_tres_count; ++at) {
        table.values.push_back(at < record.tres_cnt ? static_cast<double>(record.usage_tres_raw[at])
                                                    : 0);
    }
}

/// `record_of(id)` may give null.
template <typename RecordOf>
void add_rows(const state::UsageTable& table, RecordOf record_of) {
    std::vector<Index> positions(table.tres_ids.size());
    std::transform(table.tres_ids.begin(), table.tres_ids.end(), positions.begin(), tres_position);
    for (std::size_t row = 0; row < table.ids.size(); ++row) {
        auto* const record = record_of(table.ids[row]);
        if (record == nullptr) continue;
        const double* const values = &table.values[row * table.columns()];
        record->usage_raw += values[0];
        record->grp_used_wall += values[1];
        for (std::size_t at = 0; at < positions.size(); ++at) {
            if (positions[at] >= record->tres_cnt) continue;
            record->usage_tres_raw[positions[at]] +=
                values[state::UsageTable::columns_before_tres + at];
        }
    }
}

}  // namespace

state::UsageTable export_usage(AssociationRecords associations) {
    state::UsageTable table = empty_table();
    table.values.reserve(associations.size() * table.columns());
    for (const slurmdb_assoc_rec_t* const association : associations) {
        if (association->leaf_usage == nullptr) continue;
        export_row(association->id, *association->leaf_usage, table);
    }
    return table;
}

state::UsageTable export_qos_usage() {
    state::UsageTable table = empty_table();
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list,
                                       [&](auto& qos) { export_row(qos.id, *qos.usage, table); });
    return table;
}

void add_usage(const state::UsageTable& table,
               const std::function<slurmdb_assoc_rec_t*(std::uint32_t)>& owner) {
    add_rows(table, [&](std::uint32_t id) {
        slurmdb_assoc_rec_t* const association = owner(id);
        return association != nullptr ? &own_usage(*association) : nullptr;
    });
}

void add_qos_usage(const state::UsageTable& table) {
    PayerFinder finder;
    add_rows(table, [&](std::uint32_t id) {
        slurmdb_qos_rec_t* const qos = finder.qos(id);
        return qos != nullptr ? qos->usage : nullptr;
    });
}

}  // namespace fairway::plugin
