// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/correction.hpp"

#include <algorithm>
#include <utility>

#include "model/pools.hpp"
#include "usage/figures.hpp"
#include "usage/tables.hpp"

namespace fairway::plugin {
namespace {

/// Returns what it has really added. A crumb that rounding leaves would rank an idle user below the
/// other idle ones, so that goes too.
constexpr auto add_down_to_zero = [](auto& figure, double amount) {
    const auto sum = figure + amount;
    if (amount >= 0 || sum >= 1e-6 - 1e-9 * amount) {
        figure = sum;
        return amount;
    }
    return -static_cast<double>(std::exchange(figure, 0));
};

}  // namespace

Corrector::Corrector(state::PerTable<state::UsageTable> rows, const Edits& edits)
    : rows_(std::move(rows.associations)),
      positions_(rows_.tres_ids.size()),
      last_rows_(rows_.ids.size()),
      earlier_rows_(rows_.ids.size(), no_index) {
    std::ranges::transform(rows_.tres_ids, positions_.begin(), tres_position);
    for (Index at = 0; at < g_tres_count; ++at) {
        if (!pool_carried_by(assoc_mgr_tres_name_array[at]).empty()) pools_.push_back(at);
    }
    std::unordered_map<std::uint32_t, std::uint32_t> heirs;
    for (const auto [child, parent] : edits.heirs) heirs[child] = parent;
    for (Index row = 0; row < rows_.ids.size(); ++row) {
        const auto heir = heirs.find(rows_.ids[row]);
        const std::uint32_t id = heir != heirs.end() ? heir->second : rows_.ids[row];
        if (edits.reset.associations.contains(id)) continue;
        earlier_rows_[row] = last_rows_.find(id);
        last_rows_.set(id, row);
    }

    PayerFinder finder;
    const auto usage_of = [&](std::uint32_t id) {
        slurmdb_qos_rec_t* const qos = finder.qos(id);
        return qos != nullptr && !edits.reset.qos.contains(id) ? qos->usage : nullptr;
    };
    add_rows(rows.qos, usage_of, add_down_to_zero);
}

void Corrector::correct(slurmdb_assoc_rec_t& association) {
    Index row = last_rows_.find(association.id);
    if (row == no_index) return;
    slurmdb_assoc_usage_t& usage = own_usage(association);
    std::vector<double>& moved =
        moved_[association.user != nullptr ? usage.parent_assoc_ptr : &association];
    moved.resize(UsageBook::first_tres_column + g_tres_count);
    for (; row != no_index; row = earlier_rows_[row]) {
        const double* const values = &rows_.values[row * rows_.columns()];
        moved[UsageBook::usage_column] += add_down_to_zero(usage.usage_raw, values[0]);
        moved[UsageBook::wall_column] += add_down_to_zero(usage.grp_used_wall, values[1]);
        for (std::size_t column = 0; column < positions_.size(); ++column) {
            const Index at = positions_[column];
            const double amount = values[state::UsageTable::columns_before_tres + column];
            if (amount == 0 || at >= usage.tres_cnt) continue;
            moved[UsageBook::first_tres_column + at] +=
                add_down_to_zero(usage.usage_tres_raw[at], amount);
        }
    }
    if (!pools_.empty()) fit_pools(usage, moved);
}

/// Where only the whole has stopped at zero, the pools would have more than it.
void Corrector::fit_pools(slurmdb_assoc_usage_t& usage, std::vector<double>& moved) const {
    long double sum = 0;
    for (const Index at : pools_) sum += usage.usage_tres_raw[at];
    const long double whole = std::max(usage.usage_raw, 0.0L);
    if (sum <= whole * (1 + 1e-9L)) return;
    for (const Index at : pools_) {
        long double& figure = usage.usage_tres_raw[at];
        moved[UsageBook::first_tres_column + at] +=
            add_down_to_zero(figure, static_cast<double>(figure * (whole / sum - 1)));
    }
}

void Corrector::settle(double kept) const {
    // Each account takes one sum, or it could stop at zero on the way there.
    std::unordered_map<slurmdb_assoc_usage_t*, UsageBook> sums;
    for (const auto& [account, moved] : moved_) {
        for (auto* at = account; at != nullptr; at = at->usage->parent_assoc_ptr) {
            sums.try_emplace(at->usage, 1, g_tres_count).first->second.add(0, moved);
        }
    }
    for (const auto& [usage, sum] : sums) {
        const auto row = sum.row(0);
        add_down_to_zero(usage->usage_raw, kept * row[UsageBook::usage_column]);
        add_down_to_zero(usage->grp_used_wall, kept * row[UsageBook::wall_column]);
        for (std::uint32_t at = 0; at < std::min(usage->tres_cnt, g_tres_count); ++at) {
            add_down_to_zero(usage->usage_tres_raw[at],
                             kept * row[UsageBook::first_tres_column + at]);
        }
    }
}

}  // namespace fairway::plugin
