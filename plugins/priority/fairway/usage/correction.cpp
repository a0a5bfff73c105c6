// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/correction.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/pools.hpp"
#include "usage/figures.hpp"
#include "usage/tables.hpp"

namespace fairway::plugin {
namespace {

/// A crumb that rounding leaves would rank an idle user below the other idle ones.
constexpr auto add_down_to_zero = [](auto& figure, double amount) {
    if (amount == 0) return;
    figure += amount;
    if (figure < 1e-6 - 1e-9 * std::min(amount, 0.0)) figure = 0;
};

std::vector<Index> pool_positions() {
    std::vector<Index> positions;
    for (Index at = 0; at < g_tres_count; ++at) {
        if (!pool_carried_by(assoc_mgr_tres_name_array[at]).empty()) positions.push_back(at);
    }
    return positions;
}

/// Where only the whole has stopped at zero, the pools would have more than it.
void fit_pools(slurmdb_assoc_usage_t& usage, const std::vector<Index>& pools) {
    long double sum = 0;
    for (const Index at : pools) sum += usage.usage_tres_raw[at];
    if (sum <= std::max(usage.usage_raw, 0.0L) * (1 + 1e-9L)) return;
    for (const Index at : pools) usage.usage_tres_raw[at] *= std::max(usage.usage_raw, 0.0L) / sum;
}

void correct_associations(const state::UsageTable& rows, const Edits& edits) {
    const std::unordered_set reset(edits.reset.associations.begin(),
                                   edits.reset.associations.end());
    std::unordered_map<std::uint32_t, std::uint32_t> heirs;
    for (const auto [child, parent] : edits.heirs) heirs[child] = parent;

    std::vector<slurmdb_assoc_usage_t*> touched;
    touched.reserve(rows.ids.size());
    const auto usage_of = [&](std::uint32_t id) -> slurmdb_assoc_usage_t* {
        if (const auto heir = heirs.find(id); heir != heirs.end()) id = heir->second;
        slurmdb_assoc_rec_t* const owner = reset.contains(id) ? nullptr : find_association(id);
        return owner != nullptr ? touched.emplace_back(&own_usage(*owner)) : nullptr;
    };
    add_rows(rows, usage_of, add_down_to_zero);
    if (const std::vector<Index> pools = pool_positions(); !pools.empty()) {
        for (slurmdb_assoc_usage_t* const usage : touched) fit_pools(*usage, pools);
    }
    if (!touched.empty()) resum(Associations{}.records());
}

}  // namespace

void correct_usage(const state::PerTable<state::UsageTable>& rows, const Edits& edits) {
    correct_associations(rows.associations, edits);
    PayerFinder finder;
    const auto usage_of = [&](std::uint32_t id) {
        slurmdb_qos_rec_t* const qos = finder.qos(id);
        return qos != nullptr && std::ranges::count(edits.reset.qos, id) == 0 ? qos->usage
                                                                              : nullptr;
    };
    add_rows(rows.qos, usage_of, add_down_to_zero);
}

}  // namespace fairway::plugin
