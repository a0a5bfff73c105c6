// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage_tables.hpp"

#include <algorithm>
#include <unordered_map>

#include "usage.hpp"

namespace fairway::plugin {
namespace {

/// Today's position of each saved TRES; `no_index` for one that is gone.
std::vector<Index> tres_positions(std::span<const std::uint32_t> saved_ids) {
    const auto ids = tres_ids();
    std::vector<Index> positions;
    for (const std::uint32_t id : saved_ids) {
        const auto found = std::find(ids.begin(), ids.end(), id);
        positions.push_back(found == ids.end() ? no_index
                                               : static_cast<Index>(found - ids.begin()));
    }
    return positions;
}

template <typename Record>
void export_row(std::uint32_t id, const Record& record, state::UsageTable& table) {
    if (record.usage_raw == 0 && record.grp_used_wall == 0 && record.usage_tres_raw[0] == 0) return;
    table.ids.push_back(id);
    table.values.push_back(static_cast<double>(record.usage_raw));
    table.values.push_back(record.grp_used_wall);
    for (std::uint32_t at = 0; at < g_tres_count; ++at) {
        table.values.push_back(at < record.tres_cnt ? static_cast<double>(record.usage_tres_raw[at])
                                                    : 0);
    }
}

class SavedRows {
public:
    SavedRows(const state::UsageTable& table, std::span<const std::uint32_t> saved_tres)
        : positions_(tres_positions(saved_tres)) {
        const std::size_t columns = state::columns_before_tres + saved_tres.size();
        for (std::size_t row = 0; row < table.ids.size(); ++row) {
            rows_.emplace(table.ids[row], &table.values[row * columns]);
        }
    }

    [[nodiscard]] bool has(std::uint32_t id) const { return rows_.contains(id); }

    /// Sets `record` to the saved usage of `id`, or to none.
    template <typename Record>
    void import(std::uint32_t id, Record& record) const {
        scale_usage_record(record, 0);
        const auto found = rows_.find(id);
        if (found == rows_.end()) return;
        const double* const row = found->second;
        record.usage_raw = row[0];
        record.grp_used_wall = row[1];
        for (std::size_t at = 0; at < positions_.size(); ++at) {
            if (positions_[at] >= record.tres_cnt) continue;
            record.usage_tres_raw[positions_[at]] = row[state::columns_before_tres + at];
        }
    }

private:
    std::vector<Index> positions_;
    std::unordered_map<std::uint32_t, const double*> rows_;
};

}  // namespace

std::vector<std::uint32_t> tres_ids() {
    std::vector<std::uint32_t> ids;
    for (std::uint32_t at = 0; at < g_tres_count; ++at) ids.push_back(assoc_mgr_tres_array[at]->id);
    return ids;
}

std::vector<std::uint64_t> reposition_tres(std::span<const std::uint64_t> counts,
                                           std::span<const std::uint32_t> saved_ids) {
    if (counts.empty()) return {};
    const auto positions = tres_positions(saved_ids);
    std::vector<std::uint64_t> moved(g_tres_count, 0);
    for (std::size_t at = 0; at < counts.size() && at < positions.size(); ++at) {
        if (positions[at] != no_index) moved[positions[at]] = counts[at];
    }
    return moved;
}

void export_usage(std::span<slurmdb_assoc_rec_t* const> associations,
                  state::Checkpoint& checkpoint) {
    checkpoint.tres_ids = tres_ids();
    checkpoint.associations.values.reserve(associations.size() *
                                           (state::columns_before_tres + g_tres_count));
    for (const slurmdb_assoc_rec_t* const association : associations) {
        if (association->leaf_usage == nullptr) continue;
        export_row(association->id, *association->leaf_usage, checkpoint.associations);
    }
    slurm::for_each<slurmdb_qos_rec_t>(
        assoc_mgr_qos_list, [&](auto& qos) { export_row(qos.id, *qos.usage, checkpoint.qos); });
}

void import_usage(std::span<slurmdb_assoc_rec_t* const> associations,
                  const state::Checkpoint& checkpoint) {
    for (slurmdb_assoc_rec_t* const association : associations) {
        scale_usage_record(*association->usage, 0);
    }
    const SavedRows saved{checkpoint.associations, checkpoint.tres_ids};
    for (slurmdb_assoc_rec_t* const association : associations) {
        slurmdb_assoc_usage_t*& leaf = association->leaf_usage;
        if (leaf == nullptr && !saved.has(association->id)) continue;
        if (leaf == nullptr) leaf = slurmdb_create_assoc_usage(static_cast<int>(g_tres_count));
        saved.import(association->id, *leaf);
        for (auto* at = association; at != nullptr; at = at->usage->parent_assoc_ptr) {
            if (at->usage != leaf) add_usage_record(*at->usage, *leaf);
        }
    }
    const SavedRows saved_qos{checkpoint.qos, checkpoint.tres_ids};
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list,
                                       [&](auto& qos) { saved_qos.import(qos.id, *qos.usage); });
}

}  // namespace fairway::plugin
