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
#include "state/recovery.hpp"
#include "usage/charges.hpp"
#include "usage/edit_watch.hpp"

namespace fairway::plugin {

struct UsageRequest {
    const Settings& settings;
    /// PriorityUsageResetPeriod=NOW has just been read.
    bool reset_now = false;
    bool wants_checkpoint = false;
    /// Fill `UsageResult::names`, and `UsageResult::charged`.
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
    std::shared_ptr<const RatedAssociations> associations;
    /// The running time that has been charged, for a policy that keeps usage of its own.
    std::vector<state::Stretch> charged;
    /// Journal records that came before this cycle.
    std::string journal;
    /// Somebody has changed the usage or the tree, which no journal record describes.
    bool was_edited = false;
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
    explicit Ledger(state::Recovery plan);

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

    void observe(const job_record_t& job, Time now);
    void discover_runs();
    [[nodiscard]] bool jobs_have_changed();
    void release_counters(const job_record_t& job, const std::optional<Counted>& run, Time now);
    /// Charges the runs that have been found to have ended, and journals all news of runs. It needs
    /// `write_usage`.
    void charge_news(PayerFinder finder);
    void record_news(std::vector<state::Stretch> news, bool is_charged);
    void prepare_usage();

    // The steps of `advance`, in order.
    [[nodiscard]] CycleSpan begin_cycle(const UsageRequest& request, UsageResult& result);
    [[nodiscard]] Counting choose_counting(const UsageRequest& request, Time now);
    void charge_running(const UsageRequest& request, const CycleSpan& span, Charges& charges,
                        UsageResult& result);
    void charge_ended(const UsageRequest& request, const CycleSpan& span, Charges& charges,
                      UsageResult& result);
    void add_policy_backlog(const UsageRequest& request, UsageResult& result);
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
    bool was_stepped_ = false;
    bool needs_recount_ = false;
};

}  // namespace fairway::plugin
