// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/decay.hpp"
#include "core/fair_share.hpp"
#include "job_walk.hpp"
#include "log.hpp"
#include "settlement.hpp"
#include "state/codec.hpp"
#include "usage_tables.hpp"

namespace fairway::plugin {
namespace {

/// How often TRESRunMins is counted afresh without a cause, where that takes no long hold.
constexpr std::chrono::minutes recount_interval{1};

/// Changes whenever a job starts. slurmctld clears the count daily and on `sdiag --reset`, so the
/// time of that is part of it.
std::uint64_t start_count() {
    return static_cast<std::uint64_t>(slurmctld_diag_stats.jobs_started) ^
           static_cast<std::uint64_t>(last_proc_req_start) << 32;
}

/// What TRESRunMins holds for a job at `time`. Like usage, it runs on through a suspension.
Seconds time_left(const job_record_t& job, Time time) {
    const Seconds limit = std::chrono::minutes{job.time_limit};
    return std::min(limit, from_epoch(job.start_time) + limit - time);
}

}  // namespace

Ledger::Ledger(const state::Recovery& plan, state::Found found)
    : runs_(plan.horizon, plan.ended_jobs_saved),
      decayed_to_(plan.decayed_to),
      last_reset_(plan.last_reset),
      latest_(plan.latest) {
    if (!plan.restore) {
        // The marks of runs that have ended still tell which of them the loaded usage has.
        for (const auto& stretch : found.journal.stretches) {
            const Time until = stretch.mark.charged_until;
            if (until > plan.horizon && until <= plan.ended_jobs_saved) runs_.restore(stretch.mark);
        }
        if (found.checkpoint && !found.checkpoint->policy.usage.empty()) {
            arrears_.emplace(*found.checkpoint, found.journal);
        }
        return;
    }
    runs_.take_over(*found.checkpoint, found.journal);
    journalled_ = replayed_ = runs_.ended().size();
    to_restore_ = std::move(found.checkpoint);
}

void Ledger::job_ended(job_record_t& job, Seconds half_life) {
    // slurmctld reads this mark too, and skips the end of a job that has it.
    if (job.end_time_exp == NO_VAL) return;
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    const Time now = follow_clock();
    const bool was_undisturbed = footprint_.explains(Footprint::take());
    const std::size_t first_new = runs_.ended().size();

    // Backfill also calls this for pending heterogeneous jobs, after trying them against limits.
    const std::optional<Counted> run = runs_.end(job, now);
    if (arrears_) arrears_->job_ended(job, now);
    job.end_time_exp = NO_VAL;

    const Counted counted = run.value_or(Counted{});
    release(bill_of(job, 0), time_left(job, counted.at));
    // slurmctld's own adjustments for a new size or time limit are not exact.
    const bool is_off = counted.at != no_time ? counted.limit != job.time_limit
                                              : run && time_left(job, now) < Seconds{0};
    if (is_off || IS_JOB_RESIZING((&job))) needs_recount_ = true;

    for (std::size_t at = first_new; first_cycle_done_ && at < runs_.ended().size(); ++at) {
        Ended& ended = runs_.ended()[at];
        const Seconds span = ended.stretch.mark.charged_until - ended.from;
        charge(bill_of(ended.stretch.payer, ended.stretch.tres), accrued(1, span, {half_life}),
               in_seconds(span));
        ended.charged = true;
    }
    if (was_undisturbed) footprint_ = Footprint::take();
    write_journal();
}

void Ledger::write_journal() {
    for (; journalled_ < runs_.ended().size(); ++journalled_) {
        state::Stretch& stretch = runs_.ended()[journalled_].stretch;
        stretch.total = total_usage();
        journal_ += state::encode(stretch);
    }
}

std::string Ledger::take_journal() {
    const OwnLock lock{mutex_};
    return std::exchange(journal_, {});
}

Time Ledger::follow_clock() {
    for (;;) {
        const Time now = wall_time();
        const ClockStep step = clock_.step();
        if (step.size == Seconds{0}) return now;
        if (!first_cycle_done_) continue;
        log_info(
            fmt::format("the clock was stepped by {} s; no usage is charged or decayed for that",
                        step.size.count()));
        shift(step);
    }
}

void Ledger::shift(ClockStep step) {
    decayed_to_ += step.size;
    runs_.shift(step, decayed_to_);
    needs_checkpoint_ = true;
}

bool Ledger::jobs_have_started() {
    const ControllerLock jobs{read_jobs};
    return known_starts_ != start_count();
}

bool Ledger::disturbed() {
    const AccountsLock accounts{read_usage};
    const OwnLock lock{mutex_};
    follow_clock();
    return needs_checkpoint_ || needs_recount_ || !footprint_.explains(Footprint::take());
}

void Ledger::observe(const job_record_t& job, Time now) {
    if (!has_run(job)) return;
    runs_.observe(job, now);
    if (arrears_) arrears_->observe(job, now);
}

void Ledger::discover_runs() {
    if (!jobs_have_started()) return;
    std::optional<std::uint64_t> starts;
    walk_jobs(read_jobs, prefetch_state, [&](JobSlice slice) {
        if (!starts) starts = start_count();
        const AccountsLock accounts{read_usage};
        const OwnLock lock{mutex_};
        const Time now = follow_clock();
        for (const job_record_t* const job : slice) observe(*job, now);
    });
    known_starts_ = starts;
}

bool Ledger::survey() {
    discover_runs();
    const ControllerLock jobs{read_jobs};
    const AccountsLock accounts{read_usage};
    const OwnLock lock{mutex_};
    runs_.refresh(follow_clock(), [](Run&, job_record_t&) {});
    const bool found_some = journalled_ < runs_.ended().size();
    write_journal();
    return found_some;
}

Counting Ledger::choose_counting(const AccountingRequest& request, Time now) {
    if (!slurm::enforces_limits()) return Counting::run_down;
    const bool is_off = runs_.take_miscounted();
    const bool must_recount = is_off || needs_recount_ || needs_checkpoint_ ||
                              request.wants_checkpoint || !footprint_.explains(Footprint::take());
    if (!must_recount && now - last_recount_ < recount_interval) return Counting::run_down;
    if (known_starts_ != start_count()) {
        // A job has started behind the walk's back. Finding it takes one long hold of the job lock.
        if (!must_recount) return Counting::run_down;
        slurm::for_each<job_record_t>(job_list, [&](const auto& job) { observe(job, now); });
        known_starts_ = start_count();
    }
    last_recount_ = now;
    return Counting::afresh;
}

void Ledger::collect_running(const AccountingRequest& request, Time since, Dues& dues,
                             Accounting& result) {
    const Time now = result.now;
    // Nearly all runs were last charged at the same moment.
    Dues::Owed owed;
    const auto collect = [&](Run& run, const job_record_t& job) {
        const Time from =
            std::exchange(run.mark.charged_until, std::max(now, run.mark.charged_until));
        // Nothing is charged while its nodes power up.
        const Seconds span =
            IS_JOB_POWER_UP_NODE((&job)) ? Seconds{0} : now - std::min(std::max(from, since), now);
        if (in_seconds(span) != owed.plain) {
            owed = {accrued(1, span, {request.settings.half_life}), in_seconds(span)};
        }
        const Bill bill = bill_of(job, run.payer.rate);
        const Time counted_at = std::exchange(run.counted, {now, job.time_limit}).at;
        dues.add(run.payer.association, bill, owed,
                 {running_seconds(bill, time_left(job, counted_at)),
                  running_seconds(bill, time_left(job, now))});
        ++result.running;
        if (request.wants_charges) result.charged.push_back({job.job_id, run.payer, from, now});
    };
    const std::size_t not_pending =
        runs_.refresh(now, collect, [&](const Run& run) { dues.prefetch(run.payer.association); });
    result.jobs = static_cast<std::size_t>(list_count(job_list));
    result.may_have_pending = result.jobs != not_pending;

    const bool is_off =
        runs_.take_miscounted() || (known_starts_ == start_count() && !dues.explains_counters());
    needs_recount_ = is_off && dues.counting() == Counting::run_down && slurm::enforces_limits();
}

Time Ledger::take_reset(const AccountingRequest& request, Time now) {
    const ResetPeriod period = request.settings.reset_period;
    // A reset that lies a little ahead must not happen twice; one far ahead must not block all.
    if (last_reset_ > now + std::chrono::days{35}) last_reset_ = now;
    const Time boundary = request.reset_now ? now : reset_boundary(period, now);
    if (!request.reset_now && boundary <= last_reset_) return no_time;
    log_info("resetting all usage, as PriorityUsageResetPeriod asks");
    last_reset_ = boundary;
    needs_checkpoint_ = true;
    return boundary;
}

void Ledger::restore(std::span<slurmdb_assoc_rec_t* const> associations) {
    import_usage(associations, *to_restore_);
    for (std::size_t at = 0; at < replayed_; ++at) {
        auto& tres = runs_.ended()[at].stretch.tres;
        tres = reposition_tres(tres, to_restore_->tres_ids);
    }
    to_restore_.reset();
}

Accounting Ledger::advance(const AccountingRequest& request) {
    discover_runs();
    // Under private MCS labels Slurm serves sprio by locking the QOS and then the associations, the
    // reverse of the order below. Only the job write lock keeps such a request out.
    const bool excludes_sprio = slurm_mcs_get_privatedata() != 0;
    std::optional<ControllerLock> jobs{std::in_place, excludes_sprio ? write_jobs : read_jobs};
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    const Time wall = follow_clock();
    Accounting result{.now = first_cycle_done_ ? wall : std::max(wall, latest_)};
    const Time reset_at = take_reset(request, result.now);
    const Counting counting = choose_counting(request, result.now);
    Dues dues{runs_.size(), counting};
    collect_running(request, reset_at, dues, result);
    runs_.forget_step();
    std::optional<std::vector<Charged>> arrears;
    if (arrears_) arrears = std::exchange(arrears_, std::nullopt)->collect(result.now);
    // Whoever starts or ends a job from here on waits for the accounting cache, and so comes after.
    jobs.reset();

    const Footprint found = Footprint::take();
    if (first_cycle_done_ && found.root != footprint_.root)
        resum_root(Associations{trail_}.records());
    if (to_restore_) restore(Associations{trail_}.records());
    write_journal();
    result.journal = std::exchange(journal_, {});
    result.previous_total = total_usage();
    const CycleSpan span{
        std::exchange(decayed_to_, result.now), result.now, reset_at, {request.settings.half_life}};
    for (const Ended& ended : runs_.ended()) {
        if (request.wants_charges) result.charged.push_back(ended.as_charged());
        add_ended(dues, ended, span);
    }
    runs_.ended().clear();
    journalled_ = 0;
    Associations associations = settle(dues, span, trail_);
    if (arrears && request.wants_charges) result.charged = std::move(*arrears);
    if (result.now != wall) {
        log_info(
            fmt::format("the clock is {} s behind the saved state", (result.now - wall).count()));
        shift({.size = wall - result.now, .earliest = wall});
        result.now = wall;
    }
    first_cycle_done_ = true;

    result.last_reset = last_reset_;
    result.total = total_usage();
    result.tree = associations.take_tree();
    result.standings = fair_share(result.tree, request.settings);
    associations.publish(result.tree, result.standings, request.settings.flags.algorithm);
    result.associations = associations.rated(result.standings);
    if (request.wants_names) result.names = associations.names();

    const bool payer_changed = runs_.take_payer_changed();
    result.breaks_journal =
        std::exchange(needs_checkpoint_, false) || payer_changed || !footprint_.explains(found);
    if (result.breaks_journal || request.wants_checkpoint) {
        result.checkpoint.emplace().marks = runs_.marks();
        export_usage(associations.records(), *result.checkpoint);
    }
    footprint_ = Footprint::take();
    return result;
}

}  // namespace fairway::plugin
