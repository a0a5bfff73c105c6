// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <string>

#include "ledger.hpp"
#include "policy_host.hpp"
#include "state/store.hpp"

namespace fairway::plugin {

/// Decides what to write to the state folder and when. A failed write is logged, and made good by
/// a later cycle. It belongs to the decay thread, and is called without Slurm's locks.
class StateKeeper {
public:
    StateKeeper(state::Store store, state::DecayStamp stamp_on_disk)
        : store_(std::move(store)), stamp_on_disk_(stamp_on_disk) {}

    [[nodiscard]] bool checkpoint_is_due() const;
    void ask_for_checkpoint() { is_asked_for_ = true; }

    void save_journal(const std::string& records);

    /// Journals a cycle. It must come before slurmctld saves the new usage: a next start would take
    /// a total that the journal lacks for somebody else's.
    void record_cycle(const Accounting& accounting);

    /// Saves the rest of a recorded cycle, whose charges `policy` has been given.
    void save_cycle(Accounting& accounting, const PolicyHost& policy, bool at_shutdown);

private:
    template <typename Write>
    bool attempt(Write write);

    state::Store store_;
    /// The cycle that was last recorded.
    state::Tick tick_;
    state::DecayStamp stamp_on_disk_;
    std::chrono::nanoseconds last_checkpoint_{0};
    bool is_asked_for_ = false;
    unsigned cycles_since_checkpoint_ = 0;
    /// The last failure that was logged; empty while all is well.
    std::string failure_;
    std::chrono::nanoseconds failure_logged_{0};
};

}  // namespace fairway::plugin
