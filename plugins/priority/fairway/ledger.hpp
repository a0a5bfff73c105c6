// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "arrears.hpp"
#include "associations.hpp"
#include "clock.hpp"
#include "dues.hpp"
#include "footprint.hpp"
#include "model/cluster.hpp"
#include "model/standing.hpp"
#include "rated_associations.hpp"
#include "runs.hpp"
#include "state/recovery.hpp"
#include "usage.hpp"

namespace fairway::plugin {

struct AccountingRequest {
    const Settings& settings;
    /// PriorityUsageResetPeriod=NOW has just been read.
    bool reset_now = false;
    bool wants_checkpoint = false;
    /// Fill `Accounting::names`, and `Accounting::charged`.
    bool wants_names = false;
    bool wants_charges = false;
};

/// The outcome of charging and decaying up to `now`.
struct Accounting {
    Time now = no_time;
    Time last_reset = no_time;
    Usage previous_total = 0;
    Usage total = 0;
    std::size_t jobs = 0;
    std::size_t running = 0;
    bool may_have_pending = true;
    ShareTree tree;
    std::vector<AssociationName> names;
    Standings standings;
    std::shared_ptr<const RatedAssociations> associations;
    std::vector<Charged> charged;
    /// Journal records that came before this cycle.
    std::string journal;
    /// The usage has changed in a way that no journal record describes.
    bool breaks_journal = false;
    /// Its usage tables and marks, if one was asked for or has become necessary.
    std::optional<state::Checkpoint> checkpoint;
};

/// Charges and decays usage, and keeps TRESRunMins. `job_ended` may come from any thread; the
/// rest belongs to the decay thread and is called without Slurm's locks.
class Ledger {
public:
    Ledger(const state::Recovery& plan, state::Found found);

    /// Needs the job write lock.
    void job_ended(job_record_t& job, Seconds half_life);

    /// Brings usage up to the present, and publishes the fair-share figures.
    [[nodiscard]] Accounting advance(const AccountingRequest& request);

    /// Looks for runs that have ended unannounced, and says whether there were any.
    bool survey();

    /// Whether a job has started since the last survey or cycle.
    [[nodiscard]] bool jobs_have_started();

    /// Whether something other than time has changed the usage or the counters: RawUsage=0, a
    /// deleted association, a step of the clock, a changed time limit.
    [[nodiscard]] bool disturbed();

    /// The journal records that have not been handed out yet.
    [[nodiscard]] std::string take_journal();

private:
    void observe(const job_record_t& job, Time now);
    void discover_runs();
    [[nodiscard]] Counting choose_counting(const AccountingRequest& request, Time now);
    /// Leaves out the time before `since`, which is that of a reset or else `no_time`.
    void collect_running(const AccountingRequest& request, Time since, Dues& dues,
                         Accounting& result);
    [[nodiscard]] Time take_reset(const AccountingRequest& request, Time now);
    void restore(std::span<slurmdb_assoc_rec_t* const> associations);
    /// Allows for any step of the wall clock, and returns a reading that comes after the last.
    Time follow_clock();
    void shift(ClockStep step);
    void write_journal();

    std::mutex mutex_;
    Runs runs_;
    StepDetector clock_;
    Time decayed_to_;
    Time last_reset_;
    Time last_recount_ = no_time;
    /// The first cycle may not come before this.
    Time latest_;
    bool first_cycle_done_ = false;
    /// Waits for the first cycle to replace the loaded usage.
    std::optional<state::Checkpoint> to_restore_;
    /// Until the first cycle, if there is nothing to restore but a policy's usage.
    std::optional<Arrears> arrears_;
    std::size_t replayed_ = 0;
    std::string journal_;
    /// How many of `runs_.ended()` are in `journal_` or beyond.
    std::size_t journalled_ = 0;
    /// slurmctld's count of started jobs when every run was known.
    std::optional<std::uint64_t> known_starts_;
    Footprint footprint_;
    std::vector<const void*> trail_;
    bool needs_checkpoint_ = true;
    bool needs_recount_ = false;
};

}  // namespace fairway::plugin
