// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <string>

#include "ledger/ledger.hpp"
#include "priorities/policy_host.hpp"
#include "state/store.hpp"

namespace fairway::plugin {

/// Decides what to write to the state folder and when. A failed write is logged, and made good by
/// a later cycle. It belongs to the decay thread, and is called without Slurm's locks.
class StateKeeper {
public:
    StateKeeper(state::Store store, state::DecayStamp stamp_on_disk)
        : store_(std::move(store)), stamp_on_disk_(stamp_on_disk) {}

    /// Writes to `folder` from now on, starting with a checkpoint if it is a new one.
    void move_to(const std::string& folder);

    [[nodiscard]] bool checkpoint_is_due() const;
    void ask_for_checkpoint() { is_asked_for_ = true; }

    void save_journal(const std::string& records);
    void save_heartbeat(const state::Heartbeat& heartbeat);

    /// Journals a cycle. It comes straight after it, since its usage can already be seen.
    void record_cycle(const UsageResult& usage);

    /// Saves a recorded cycle's checkpoint, if it has one. `policy` must have been given the
    /// cycle's charges, if it keeps usage.
    void save_checkpoint(UsageResult& usage, const PolicyHost& policy, bool at_shutdown);

    /// Writes stock's file, which ends a cycle.
    void save_stamp();

    /// Why the last cycle is not all on disk; empty if it is.
    [[nodiscard]] const std::string& failure() const { return failure_; }
    /// Whether a crash would undo an edit.
    [[nodiscard]] bool lacks_edit() const { return lacks_edit_; }

private:
    template <typename Write>
    void attempt(Write write);

    state::Store store_;
    /// The cycle that was last recorded.
    state::CycleRecord cycle_;
    state::DecayStamp stamp_on_disk_;
    /// There has been an edit that no checkpoint has yet.
    bool lacks_edit_ = false;
    /// There has been a correction that slurmctld's own files do not have yet.
    bool lacks_usage_files_ = false;
    std::chrono::nanoseconds last_checkpoint_{0};
    bool is_asked_for_ = false;
    unsigned cycles_since_checkpoint_ = 0;
    /// Nothing has failed since a checkpoint was written.
    bool is_whole_ = false;
    /// The last failure that was logged; empty while all is well.
    std::string failure_;
    std::chrono::nanoseconds failure_logged_{0};
};

}  // namespace fairway::plugin
