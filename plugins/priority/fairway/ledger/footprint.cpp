// SPDX-License-Identifier: GPL-2.0-or-later

#include "ledger/footprint.hpp"

#include "ledger/usage.hpp"

namespace fairway::plugin {
namespace {

/// Takes all of its digits, so that a small user's reset shows beside a large site's usage.
std::uint64_t fold_usage(std::uint64_t digest, long double usage) {
    const auto rounded = static_cast<double>(usage);
    return fold(fold(digest, std::bit_cast<std::uint64_t>(rounded)),
                std::bit_cast<std::uint64_t>(static_cast<double>(usage - rounded)));
}

template <typename Record>
std::uint64_t fold_record(std::uint64_t digest, const Record& record) {
    digest = fold_usage(fold_usage(digest, record.usage_raw), record.grp_used_wall);
    for (const long double& usage : std::span{record.usage_tres_raw, record.tres_cnt}) {
        if (has_bits(usage)) digest = fold_usage(digest, usage);
    }
    return digest;
}

}  // namespace

Footprint Footprint::take() {
    Footprint now{.root = assoc_mgr_root_assoc, .digest = g_tres_count};
    now.totals.associations = total_usage();
    if (assoc_mgr_assoc_list != nullptr) now.associations = list_count(assoc_mgr_assoc_list);
    if (now.root != nullptr) now.digest = fold_record(now.digest, *assoc_mgr_root_assoc->usage);
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const auto& qos) {
        const long double usage = qos.usage->usage_raw;
        now.totals.qos += static_cast<Usage>(usage);
        now.digest = fold(fold(now.digest, qos.id), never_decays(qos) ? 1 : 0);
        now.digest = fold(now.digest, std::bit_cast<std::uint64_t>(qos.usage_factor));
        // A reset clears all of a QOS's figures, so one that is not 0 stands for the rest.
        now.digest =
            usage != 0 ? fold_usage(now.digest, usage) : fold_record(now.digest, *qos.usage);
    });
    return now;
}

}  // namespace fairway::plugin
