// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "ledger/ledger.hpp"
#include "state/changes/change_file.hpp"
#include "state/changes/correction.hpp"
#include "state/changes/prices.hpp"

namespace fairway::plugin {

/// Keeps the record of changes, the prices of ended runs, and the runs that are to refund
/// themselves. It belongs to the decay thread, and is called without Slurm's locks.
class ChangeKeeper {
public:
    /// `ended` and `refunds_due` are a `state::Resumption`'s.
    ChangeKeeper(state::ChangeFile file, state::ChangeLog log, std::vector<state::Stretch> ended,
                 std::vector<state::Stretch> refunds_due);

    void move_to(const std::string& folder);
    [[nodiscard]] const std::string& folder() const { return file_.folder(); }

    /// Takes in what a cycle has seen, and completes its reading and its checkpoint.
    void note_cycle(UsageResult& usage);
    /// Writes that down. A reset must be in a checkpoint first, or a crash would undo it.
    void save();

    /// Makes a change durable, gives it its number and time, and says what the next cycle must do
    /// for it. If it throws `std::system_error`, there is no such change.
    [[nodiscard]] state::Correction commit(state::Change& change);

    [[nodiscard]] const state::ChangeLog& log() const { return log_; }
    /// Why no change can be recorded until a restart; empty as a rule.
    [[nodiscard]] const std::string& fault() const { return file_.fault(); }
    [[nodiscard]] state::PriceBook prices(const std::unordered_set<std::uint32_t>& jobs) const {
        return prices_.read(jobs);
    }

    [[nodiscard]] const std::vector<state::Stretch>& refunds_due() const { return refunds_due_; }
    /// Drops the first `count` of them.
    void settle_refunds_due(std::size_t count) {
        refunds_due_.erase(refunds_due_.begin(),
                           refunds_due_.begin() + static_cast<std::ptrdiff_t>(count));
    }

private:
    void note_charging(const state::Charging& charging);

    state::ChangeFile file_;
    state::ChangeLog log_;
    state::PriceFile prices_;
    /// Until the first cycle.
    std::vector<state::Stretch> unpriced_;
    std::vector<state::Stretch> refunds_due_;
    /// The time of the last cycle.
    Time decayed_to_ = no_time;
    bool has_failed_ = false;
};

}  // namespace fairway::plugin
