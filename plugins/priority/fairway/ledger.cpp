// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/decay.hpp"
#include "core/fair_share.hpp"
#include "job_walk.hpp"
#include "log.hpp"
#include "state/codec.hpp"
#include "usage_tables.hpp"

namespace fairway::plugin {
namespace {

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
    follow_clock();
    const bool was_undisturbed = footprint_.explains(Footprint::take());
    const std::size_t first_new = runs_.ended().size();
    const Time now = wall_time();

    // Backfill also calls this for pending heterogeneous jobs, after trying them against limits.
    Run* const run = runs_.end(job, now);
    if (arrears_) arrears_->job_ended(job, now);
    job.end_time_exp = NO_VAL;

    std::vector<std::uint64_t> tres;
    append_limited_tres(job, tres);
    const bool counted = run != nullptr && run->counted_at != no_time;
    release(bill_of(job, 0, tres), time_left(job, counted ? run->counted_at : no_time));
    // slurmctld's own adjustments for a new size or time limit are not exact.
    if (IS_JOB_RESIZING((&job)) || (counted && run->counted_limit != job.time_limit) ||
        (!counted && run != nullptr && time_left(job, now) < Seconds{0})) {
        needs_recount_ = true;
    }
    if (run != nullptr) run->counted_at = no_time;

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

void Ledger::follow_clock() {
    const Seconds step = clock_.step();
    if (step == Seconds{0} || !first_cycle_done_) return;
    log_info(fmt::format("the clock was stepped by {} s; no usage is charged or decayed for that",
                         step.count()));
    shift(step);
}

void Ledger::shift(Seconds step) {
    decayed_to_ += step;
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
        follow_clock();
        const Time now = wall_time();
        for (const job_record_t* const job : slice) observe(*job, now);
    });
    known_starts_ = starts;
}

bool Ledger::survey() {
    discover_runs();
    const ControllerLock jobs{read_jobs};
    const AccountsLock accounts{read_usage};
    const OwnLock lock{mutex_};
    follow_clock();
    runs_.refresh(wall_time(), [](Run&, job_record_t&) {});
    const bool found_some = journalled_ < runs_.ended().size();
    write_journal();
    return found_some;
}

Dues Ledger::collect_dues(const AccountingRequest& request, Accounting& result) {
    const Time now = result.now;
    // TRESRunMins is counted afresh, so no running job may be missing.
    if (known_starts_ != start_count()) {
        slurm::for_each<job_record_t>(job_list, [&](const auto& job) { observe(job, now); });
        known_starts_ = start_count();
    }
    Dues dues{runs_.size()};
    runs_.refresh(now, [&](Run& run, const job_record_t& job) {
        const Time from =
            std::exchange(run.mark.charged_until, std::max(now, run.mark.charged_until));
        run.counted_at = now;
        run.counted_limit = job.time_limit;
        dues.add(job, run.payer.rate, from, time_left(job, now));
        if (request.wants_charges) result.charged.push_back({job.job_id, run.payer, from, now});
    });
    return dues;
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

Associations Ledger::settle(const AccountingRequest& request, const Dues& dues,
                            Accounting& result) {
    const Time now = result.now;
    const HalfLife half_life{request.settings.half_life};
    const Time reset_at = take_reset(request, now);
    const bool is_reset = reset_at != no_time;
    const double kept = remaining_after(now - decayed_to_, half_life);
    const double factor = is_reset ? 0 : kept;
    Associations associations{[&](auto& record) { decay_and_clear(record, factor); }};
    decay_and_clear_qos(factor, is_reset);
    decayed_to_ = now;

    for (const Ended& ended : runs_.ended()) {
        const state::Stretch& stretch = ended.stretch;
        const Time until = stretch.mark.charged_until;
        if (request.wants_charges) result.charged.push_back(ended.as_charged());
        const Time from = std::min(std::max(ended.from, reset_at), until);
        const Bill bill = bill_of(stretch.payer, stretch.tres);
        const double owed = accrued(1, from, until, now, half_life);
        if (!ended.charged || is_reset) {
            charge(bill, owed, in_seconds(until - from));
        } else if (bill.association != nullptr && bill.association->usage->usage_raw > 0) {
            // It has just been decayed as if it had ended at the last cycle.
            charge(bill, owed - accrued(1, until - from, half_life) * kept, 0);
        }
    }
    runs_.ended().clear();
    journalled_ = 0;
    dues.settle(reset_at, now, half_life);
    return associations;
}

Accounting Ledger::advance(const AccountingRequest& request) {
    discover_runs();
    // Under private MCS labels Slurm serves sprio by locking the QOS and then the associations, the
    // reverse of the order below. Only the job write lock keeps such a request out.
    const bool excludes_sprio = slurm_mcs_get_privatedata() != 0;
    std::optional<ControllerLock> jobs{std::in_place, excludes_sprio ? write_jobs : read_jobs};
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    follow_clock();
    const Time wall = wall_time();
    Accounting result{.now = first_cycle_done_ ? wall : std::max(wall, latest_)};
    const Dues dues = collect_dues(request, result);
    std::optional<std::vector<Charged>> arrears;
    if (arrears_) arrears = std::exchange(arrears_, std::nullopt)->collect(result.now);
    // Whoever starts or ends a job from here on waits for the accounting cache, and so comes after.
    jobs.reset();

    const Footprint found = Footprint::take();
    const auto all_records = [] { return Associations{[](auto&) {}}; };
    if (first_cycle_done_ && found.root != footprint_.root) resum_root(all_records().records());
    if (to_restore_) restore(all_records().records());
    write_journal();
    result.journal = std::exchange(journal_, {});
    result.previous_total = total_usage();
    Associations associations = settle(request, dues, result);
    if (arrears && request.wants_charges) result.charged = std::move(*arrears);
    if (result.now != wall) {
        log_info(
            fmt::format("the clock is {} s behind the saved state", (result.now - wall).count()));
        shift(wall - result.now);
        result.now = wall;
    }
    first_cycle_done_ = true;
    needs_recount_ = false;

    result.last_reset = last_reset_;
    result.total = total_usage();
    result.running = dues.size();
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
