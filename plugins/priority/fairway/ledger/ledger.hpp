// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <ctime>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/cycle.hpp"
#include "ledger/clock.hpp"
#include "ledger/runs.hpp"
#include "model/cluster.hpp"
#include "model/standing.hpp"
#include "priorities/rated_associations.hpp"
#include "records/associations.hpp"
#include "records/locks.hpp"
#include "state/changes/correction.hpp"
#include "state/changes/request.hpp"
#include "state/recovery.hpp"
#include "usage/charges.hpp"
#include "usage/correction.hpp"
#include "usage/edit_watch.hpp"
#include "usage/reset_watch.hpp"

namespace fairway::plugin {

/// The TRES that carry the pools' usage.
struct PoolCarriers {
    /// With the names of their pools.
    std::vector<state::NamedId> tres;
    std::vector<state::PoolMember> members;
};

struct UsageRequest {
    const Settings& settings;
    const PoolCarriers& pools;
    /// PriorityUsageResetPeriod=NOW has just been read.
    bool reset_now = false;
    bool wants_checkpoint = false;
    /// Fill `UsageResult::reading`, `names` and `charged`.
    bool wants_reading = false;
    bool wants_names = false;
    bool wants_charges = false;
};

/// The outcome of charging and decaying up to `now`.
struct UsageResult {
    Time now = no_time;
    /// For the journal; all but its files and its previous stamp.
    state::CycleRecord cycle;
    std::size_t jobs = 0;
    std::size_t running = 0;
    bool may_have_pending = true;
    ShareTree tree;
    std::vector<AssociationName> names;
    Standings standings;
    PoolUsage pool_usage;
    std::shared_ptr<const RatedAssociations> associations;
    /// The running time that has been charged, for a policy that keeps usage of its own.
    std::vector<state::Stretch> charged;
    std::vector<state::PolicyRefund> refunded;
    /// Every stretch that has ended since the last cycle.
    std::vector<state::Stretch> ended;
    /// For the record of changes, in order. Each `Charging` is there whether or not it is new.
    std::vector<state::Entry> events;
    std::optional<state::Reading> reading;
    /// Journal records that came before this cycle.
    std::string journal;
    /// Somebody has changed the usage or the tree, which no journal record describes.
    bool was_edited = false;
    /// A refund, a recount or an undo has been applied.
    bool was_corrected = false;
    /// The clock has been stepped, so the journal's times and this cycle's cannot be compared.
    bool was_stepped = false;
    /// Its usage, tree and runs, if one was asked for or has become necessary.
    std::optional<state::Checkpoint> checkpoint;
};

/// Why a cycle should not wait for its time.
enum class Urgency : std::uint8_t {
    none,
    /// TRESRunMins needs to be counted again, as after a change of a time limit.
    miscount,
    /// RawUsage=0, an edit of the tree or of a price, or a step of the clock, which a crash would
    /// undo.
    unsaved,
};

/// Charges and decays usage, and keeps TRESRunMins. `job_ended` may come from any thread; the
/// rest belongs to the decay thread and is called without Slurm's locks.
class Ledger {
public:
    /// `correction` is to follow the recovery.
    Ledger(state::Recovery plan, state::Correction correction);

    /// For the jobs that end before the first cycle, which has the states in its settings.
    void expect_refunds(EndStates states) { runs_.set_rules({}, states); }

    /// Restores the saved usage now, so that nobody sees slurmctld's older figures. Without this,
    /// or without associations, the first cycle does it. It takes the accounting cache's locks.
    void restore_early();

    /// Needs the job write lock.
    void job_ended(job_record_t& job);

    /// Brings usage up to the present, and publishes the fair-share figures.
    [[nodiscard]] UsageResult advance(const UsageRequest& request);

    /// Looks for runs that have started or ended unannounced, and says whether any has ended. It
    /// costs next to nothing if no job has changed.
    bool survey();

    /// Has the next cycle begin with a correction of the usage as the last one left it.
    void correct(state::Correction correction);

    /// Whether a run has ended since the last cycle in a state that refunds itself.
    [[nodiscard]] bool has_refund_due();

    /// Looks for edits, which reads every QOS.
    [[nodiscard]] Urgency urgency();

    /// Once a second while there are jobs, for the journal. Every end so far must be in it.
    [[nodiscard]] std::optional<state::Heartbeat> take_heartbeat();

    /// The journal records that have not been handed out yet.
    [[nodiscard]] std::string take_journal();

private:
    /// A stretch that has ended since the last cycle.
    struct Ended {
        state::Stretch stretch;
        /// It was charged when it ended, so the next cycle only has to correct its decay.
        bool is_charged = false;
    };

    /// What is gathered for the next `UsageResult`.
    struct Outgoing {
        std::vector<state::PolicyRefund> refunded;
        std::vector<state::Stretch> ended;
        std::vector<state::Entry> events;
        bool was_corrected = false;
        bool has_refund_due = false;
    };

    void observe(const job_record_t& job, Time now);
    void discover_runs();
    [[nodiscard]] bool jobs_have_changed();
    void release_counters(const job_record_t& job, const std::optional<Counted>& run, Time now);
    /// Charges the runs that have been found to have ended, and journals all news of runs. It needs
    /// `write_usage`.
    void charge_news(PayerFinder finder);
    void record_news(std::vector<state::Stretch> news, bool is_charged);
    /// Restores and mends the usage, finds what others have done to it, and begins any correction.
    [[nodiscard]] std::optional<Corrector> prepare_usage(bool was_edited, Time now);
    void note_edits(const Edits& edits, Time now);
    void note_charging(const UsageRequest& request, Time from, const state::Decay& decay);
    [[nodiscard]] slurmctld_lock_t jobs_for_reading() const;
    [[nodiscard]] slurmctld_lock_t jobs_for_charging() const;

    // The steps of `advance`, in order.
    [[nodiscard]] CycleSpan begin_cycle(const UsageRequest& request, UsageResult& result);
    [[nodiscard]] Counting choose_counting(const UsageRequest& request, Time now);
    void charge_running(const UsageRequest& request, const CycleSpan& span, Charges& charges,
                        UsageResult& result);
    void charge_ended(const UsageRequest& request, const CycleSpan& span, Charges& charges,
                      UsageResult& result);
    void add_policy_backlog(const UsageRequest& request, UsageResult& result);
    void adopt_rules(const UsageRequest& request, Time now);
    [[nodiscard]] static Associations settle(Charges& charges, const CycleSpan& span,
                                             std::optional<Corrector>& corrector);
    void follow_saved_clock(Time wall, UsageResult& result);
    void describe_for_saving(const UsageRequest& request, const Associations& associations,
                             UsageResult& result);

    /// Allows for any step of the wall clock, and returns a reading that comes after the last.
    Time follow_clock();
    void shift(ClockStep step);

    std::mutex mutex_;
    Runs runs_;
    StepDetector steps_;
    CycleClock clock_;
    /// In force since the last cycle. The first takes the one that it is given.
    state::Decay decay_;
    Time last_heartbeat_ = no_time;
    Time last_recount_ = no_time;
    bool first_cycle_done_ = false;
    std::optional<state::Restoration> to_restore_;
    /// The journal's running time, until the first cycle hands it to a policy that keeps usage.
    std::vector<state::Stretch> replayed_;
    /// Until the first cycle, if the journal has been set aside: the runs, from where it ends.
    /// Slurm's usage goes on from a later time, but a policy's own is in our files alone.
    std::optional<Runs> runs_since_journal_;
    std::vector<Ended> ended_;
    std::string journal_;
    /// slurmctld's count of started jobs when every run was known.
    std::optional<std::uint64_t> known_starts_;
    /// The job list's time of change, if that second was over when the last survey began.
    std::optional<std::time_t> surveyed_update_;
    EditWatch watch_;
    ResetWatch resets_;
    /// The number of TRES when the usage was last prepared.
    std::uint32_t tres_count_ = 0;
    std::optional<state::Correction> correction_;
    Outgoing outgoing_;
    bool was_stepped_ = false;
    bool needs_recount_ = false;
};

}  // namespace fairway::plugin
