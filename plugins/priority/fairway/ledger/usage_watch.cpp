// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/usage_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "ledger/usage.hpp"
#include "ledger/usage_tables.hpp"
#include "log.hpp"

namespace fairway::plugin {
namespace {

/// No cluster comes near this, and any number of such figures can be added up in a double.
constexpr long double most_usage = 1e200;

/// Says whether `record` has a figure that is infinite or not a number, and clears it if asked to.
template <typename Record>
bool find_nonsense(Record& record, bool clears) {
    bool found = false;
    const auto look_at = [&](auto& figure) {
        if (std::abs(figure) < most_usage) return;
        found = true;
        if (clears) figure = 0;
    };
    look_at(record.usage_raw);
    look_at(record.grp_used_wall);
    std::for_each_n(record.usage_tres_raw, record.tres_cnt, look_at);
    return found;
}

void log_cleared(const std::string& owner) {
    log_error(fmt::format("the usage of {} was infinite or not a number, and is now 0", owner));
}

void clear_nonsense(AssociationBatch associations) {
    for (slurmdb_assoc_rec_t* const it : associations) {
        if (it->leaf_usage == nullptr || !find_nonsense(*it->leaf_usage, /*clears=*/true)) continue;
        log_cleared(it->user != nullptr ? fmt::format("user {} in account {}", it->user, it->acct)
                                        : fmt::format("the deleted users of account {}", it->acct));
    }
}

slurmdb_assoc_rec_t* account_that_forgot(std::uint32_t id) {
    slurmdb_assoc_rec_t* const account = find_association(id);
    return account != nullptr && account->leaf_usage == nullptr ? account : nullptr;
}

bool has_only_decayed(const state::UsageTable& before, const state::UsageTable& now, double kept) {
    return before.ids == now.ids &&
           std::equal(before.values.begin(), before.values.end(), now.values.begin(),
                      now.values.end(), [&](double earlier, double later) {
                          return std::abs(earlier * kept - later) <= 1e-14 * std::abs(later) + 1e-9;
                      });
}

}  // namespace

void UsageWatch::mend(std::vector<const void*>& trail) const {
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [](auto& qos) {
        if (find_nonsense(*qos.usage, /*clears=*/true))
            log_cleared(fmt::format("QOS {}", qos.name));
    });
    slurmdb_assoc_rec_t* const root = assoc_mgr_root_assoc;
    if (root == nullptr) return;
    // In that swap it counts the root twice, and forgets what accounts hold of deleted children.
    const bool was_swapped = footprint_.root != nullptr && footprint_.root != root;
    if (!was_swapped && !find_nonsense(*root->usage, /*clears=*/false)) return;
    const Associations associations{trail};
    if (was_swapped) add_usage(inherited_, account_that_forgot);
    clear_nonsense(associations.records());
    resum(associations.records());
}

bool UsageWatch::accept(const Associations& associations, double kept) {
    footprint_ = Footprint::take();
    // The sum does not depend on the order of the list, which a change of shares alters.
    std::uint64_t shape = 0;
    associations.for_each_link(
        [&](state::Link link) { shape += fold(fold(0, link.child), link.parent); });
    // A user who is deleted and added again has the same id, and only this has changed.
    const state::UsageTable before = std::exchange(inherited_, export_usage(associations.heirs()));
    return std::exchange(shape_, shape) != shape || !has_only_decayed(before, inherited_, kept);
}

}  // namespace fairway::plugin
