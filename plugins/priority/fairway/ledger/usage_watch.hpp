// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "ledger/footprint.hpp"
#include "records/associations.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// Notices what others do to the accounting cache, and mends what that breaks. The functions that
/// are not const need `write_usage`, and the rest `read_usage`.
class UsageWatch {
public:
    /// Whether an edit can be seen without a walk.
    [[nodiscard]] bool sees_edit() const { return Footprint::take() != footprint_; }

    /// Runs `charge`, whose changes are no edit. Returns the totals after it, unless an edit has
    /// made them differ from what a journal would give.
    template <typename Charge>
    state::Totals allow(Charge charge) {
        const bool was_edited = sees_edit();
        charge();
        if (was_edited) return state::unknown_totals;
        footprint_ = Footprint::take();
        return footprint_.totals;
    }

    /// Puts right what slurmctld gets wrong when it swaps its cached associations for slurmdbd's,
    /// and clears figures that are not numbers.
    void mend(std::vector<const void*>& trail) const;

    /// Takes the present state as ours. Says whether the tree has been edited since the last call,
    /// when all older usage has been multiplied by `kept`.
    bool accept(const Associations& associations, double kept);

    /// As of the last `accept` or `allow`.
    [[nodiscard]] const state::Totals& totals() const { return footprint_.totals; }

private:
    Footprint footprint_;
    std::uint64_t shape_ = 0;
    /// What each account holds of its deleted children.
    state::UsageTable inherited_;
};

}  // namespace fairway::plugin
