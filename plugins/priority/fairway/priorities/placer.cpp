// SPDX-License-Identifier: GPL-2.0-or-later
#include "priorities/placer.hpp"

#include "ledger/clock.hpp"
#include "priorities/scoring.hpp"
#include "records/locks.hpp"

namespace fairway::plugin {

void Placer::publish(std::shared_ptr<const PriorityBasis> basis) {
    const OwnLock lock{mutex_};
    basis_.swap(basis);
}

std::shared_ptr<const PriorityBasis> Placer::basis() const {
    const OwnLock lock{mutex_};
    return basis_;
}

std::uint32_t Placer::place(job_record_t& job) {
    queue_changed = true;
    const auto current = basis();
    if (current == nullptr) return lowest_priority;
    site_factor_g_set(&job);
    const AccountsLock accounts{read_accounts};
    return Scorer{*current, wall_time()}.score(job);
}

}  // namespace fairway::plugin
