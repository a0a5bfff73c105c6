// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/tables.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"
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
    table.values.resize(table.ids.size() * table.columns());
    double* const values = &table.values[table.values.size() - table.columns()];
    values[0] = static_cast<double>(record.usage_raw);
    values[1] = record.grp_used_wall;
    std::transform(record.usage_tres_raw,
                   record.usage_tres_raw + std::min(record.tres_cnt, g_tres_count),
                   values + state::UsageTable::columns_before_tres,
                   [](long double usage) { return static_cast<double>(usage); });
}

constexpr auto add_plainly = [](auto& figure, double amount) { figure += amount; };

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
    add_rows(
        table,
        [&](std::uint32_t id) {
            slurmdb_assoc_rec_t* const association = owner(id);
            return association != nullptr ? &own_usage(*association) : nullptr;
        },
        add_plainly);
}

void add_qos_usage(const state::UsageTable& table) {
    PayerFinder finder;
    add_rows(
        table,
        [&](std::uint32_t id) {
            slurmdb_qos_rec_t* const qos = finder.qos(id);
            return qos != nullptr ? qos->usage : nullptr;
        },
        add_plainly);
}

state::Reading read_all_usage(const Associations& associations) {
    state::Reading reading{.usage = {export_usage(associations.records()), export_qos_usage()},
                           .tree = associations.links()};
    for (const slurmdb_assoc_rec_t* const it : associations.records()) {
        if (it->user == nullptr)
            reading.accounts.push_back({it->id, std::string{text_of(it->acct)}});
    }
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const auto& qos) {
        reading.qos.push_back({qos.id, std::string{text_of(qos.name)}});
    });
    for (std::uint32_t at = 0; at < g_tres_count; ++at) {
        reading.tres.push_back({assoc_mgr_tres_array[at]->id, assoc_mgr_tres_name_array[at]});
    }
    return reading;
}

}  // namespace fairway::plugin
