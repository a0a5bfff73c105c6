// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/usage_book.hpp"

namespace fairway {

CycleSpan::CycleSpan(Time from, Time until, Time reset_at, HalfLife half_life)
    : from_(from),
      until_(until),
      reset_at_(reset_at),
      half_life_(half_life),
      kept_(resets() ? 0 : remaining_after(until - from, half_life)),
      whole_(integrate(from, until)) {}

RunTime CycleSpan::integrate(Time from, Time until) const {
    from = std::min(resets() ? std::max(from, reset_at_) : from, until);
    return {accrued(1, from, until, until_, half_life_), in_seconds(until - from)};
}

RunTime CycleSpan::still_owed(Time from, Time until) const {
    const RunTime due = counted(from, until);
    if (resets()) return due;
    // The charge is about to be decayed as if the run had ended at the last cycle.
    return {due.decayed - accrued(1, until - from, half_life_) * kept_, 0};
}

void UsageBook::settle(ShareTree& tree, const CycleSpan& span) {
    // Old usage is scaled and never summed afresh, so that what ties now ties later.
    for (auto at = static_cast<Index>(tree.size()); at-- > 0;) {
        Association& association = tree[at];
        association.usage = association.usage * span.kept() + row(at)[usage_column];
        if (association.parent != no_index) add(association.parent, row(at));
    }
    std::fill(figures_.begin(), figures_.end(), 0);
}

}  // namespace fairway
