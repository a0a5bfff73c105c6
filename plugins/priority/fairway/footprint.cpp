// SPDX-License-Identifier: GPL-2.0-or-later

#include "footprint.hpp"

#include <cmath>

#include "usage.hpp"

namespace fairway::plugin {

Footprint Footprint::take() {
    Footprint now{.root = assoc_mgr_root_assoc, .tres = g_tres_count, .usage = total_usage()};
    if (assoc_mgr_assoc_list != nullptr) now.associations = list_count(assoc_mgr_assoc_list);
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const auto& qos) {
        now.qos_usage += static_cast<Usage>(qos.usage->usage_raw);
    });
    return now;
}

bool Footprint::explains(const Footprint& later) const {
    const auto same = [](Usage a, Usage b) { return std::abs(a - b) <= 1e-15 * std::abs(a); };
    return root == later.root && associations <= later.associations && tres == later.tres &&
           same(usage, later.usage) && same(qos_usage, later.qos_usage);
}

}  // namespace fairway::plugin
