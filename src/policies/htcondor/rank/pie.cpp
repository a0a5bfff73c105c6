// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/pie.hpp"

#include <utility>

#include "core/levels.hpp"

namespace fairway::htcondor {

Pie::Pie(Holdings& holdings, std::vector<Index> members, double cpus)
    : holdings_(&holdings), members_(std::move(members)), cpus_(cpus) {
    for (const Index member : members_) held_ += holdings.held[member];
}

bool Pie::may_take(Index submitter) const {
    if (holdings_->backlogs.empty(submitter)) return false;
    const Submitter& own = holdings_->submitters[submitter];
    const double held = holdings_->held[submitter];
    if (stage_ == Stage::floors) return held < own.floor;
    if (stage_ == Stage::crumbs) return held_ < cpus_;
    constexpr double rounding = 1e-9;
    const double room = slice_scale_ / own.effective_priority() - held;
    if (stage_ == Stage::first_spin && !served_) return room > rounding;
    return holdings_->backlogs.next_cost(submitter) <= room + rounding;
}

void Pie::cut_slices() {
    double weights = 0;
    for (const Index member : members_) {
        weights += 1 / holdings_->submitters[member].effective_priority();
    }
    slice_scale_ = fraction(cpus_, weights);
}

/// Every member has had its turn.
void Pie::advance() {
    turn_ = 0;
    if (stage_ == Stage::floors) {
        stage_ = Stage::first_spin;
        return cut_slices();
    }
    const auto left =
        std::erase_if(members_, [&](Index one) { return holdings_->backlogs.empty(one); });
    if (stage_ == Stage::crumbs) {
        stage_ = Stage::beyond;
        beyond_ = dry_run::Tournament{members_.size()};
        for (Index seat = 0; seat < members_.size(); ++seat) post(seat);
        return;
    }
    // One submitter leaving in each spin would otherwise make the time quadratic.
    constexpr int spin_limit = 32;
    stage_ = left > 0 && ++spins_ < spin_limit ? Stage::later_spin : Stage::crumbs;
    cut_slices();
}

void Pie::post(Index seat) {
    const Index member = members_[seat];
    if (holdings_->backlogs.empty(member)) return beyond_.vacate(seat);
    beyond_.set(seat, (holdings_->held[member] + holdings_->backlogs.next_cost(member)) *
                          holdings_->submitters[member].effective_priority());
}

Index Pie::next() {
    while (stage_ != Stage::beyond) {
        for (; turn_ < members_.size(); ++turn_, served_ = false) {
            if (may_take(members_[turn_])) return members_[turn_];
        }
        advance();
    }
    if (beyond_.empty()) return no_index;
    turn_ = beyond_.winner();
    return members_[turn_];
}

double Pie::deal() {
    const Index member = members_[turn_];
    const double cpus = holdings_->backlogs.deal(member);
    holdings_->held[member] += cpus;
    held_ += cpus;
    served_ = true;
    if (stage_ == Stage::beyond) post(turn_);
    return cpus;
}

void Pie::skip() {
    holdings_->backlogs.skip(members_[turn_]);
    if (stage_ == Stage::beyond) post(turn_);
}

}  // namespace fairway::htcondor
