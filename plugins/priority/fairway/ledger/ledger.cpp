// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/decay.hpp"
#include "core/fair_share.hpp"
#include "ledger/restoration.hpp"
#include "ledger/usage_tables.hpp"
#include "log.hpp"
#include "records/job_walk.hpp"
#include "state/codec.hpp"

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

/// From 26.05 a heterogeneous job's submission tries its parts against limits on scratch counters,
/// and then ends them while they are pending. (Backfill's trials use the real counters, and
/// dress the parts up as complete.)
bool is_trial(const job_record_t& job) {
    return IS_JOB_PENDING((&job)) && !IS_JOB_COMPLETING((&job));
}

/// The job lock to hold while asking for `write_usage`. Under private MCS labels Slurm serves sprio
/// by locking the QOS and then the associations, the reverse order, and only the job write lock
/// keeps such a request out.
slurmctld_lock_t jobs_for_charging() {
    return slurm_mcs_get_privatedata() != 0 ? write_jobs : read_jobs;
}

}  // namespace

Ledger::Ledger(state::Recovery plan)
    : runs_(plan.horizon, plan.ended_jobs_saved),
      decayed_to_(plan.decayed_to),
      last_reset_(plan.last_reset),
      to_restore_(std::move(plan.restoration)) {
    for (const state::Period& period : plan.replay.periods) {
        for (const auto& stretch : period.charges) replayed_.push_back(Charged::of(stretch));
    }
    if (to_restore_) {
        runs_.take_over(plan.replay.runs);
    } else if (!plan.replay.periods.empty()) {
        arrears_.emplace(plan.replay);
    }
}

void Ledger::restore_early() {
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    if (assoc_mgr_root_assoc == nullptr) return;
    prepare_usage();
    watch_.accept(Associations{trail_}, 1);
}

void Ledger::prepare_usage() {
    if (const auto saved = std::exchange(to_restore_, std::nullopt)) {
        restore_usage(*saved, Associations{trail_}.records());
    }
    watch_.mend(trail_);
}

void Ledger::job_ended(job_record_t& job) {
    // slurmctld reads this mark too, and skips the end of a job that has it.
    if (job.end_time_exp == NO_VAL) return;
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    const Time now = follow_clock();
    const std::optional<Counted> run = runs_.end(job, now);
    if (arrears_) arrears_->job_ended(job, now);
    if (!is_trial(job)) job.end_time_exp = NO_VAL;
    release_counters(job, run, now);
    record_news(/*charges=*/first_cycle_done_);
}

void Ledger::release_counters(const job_record_t& job, const std::optional<Counted>& run,
                              Time now) {
    const Counted counted = run.value_or(Counted{});
    const Bill bill = bill_of(job, 0);
    if (is_trial(job)) {
        // A partition's QOS has scratch counters only if it is also the QOS of some part.
        release_qos(bill, bill.partition_qos, time_left(job, no_time));
        needs_recount_ = needs_recount_ || bill.partition_qos != nullptr;
        return;
    }
    release(bill, time_left(job, counted.at));
    // slurmctld's own adjustments for a new size or time limit are not exact.
    const bool is_off = counted.at != no_time ? counted.limit != job.time_limit
                                              : run && time_left(job, now) < Seconds{0};
    if (is_off || IS_JOB_RESIZING((&job))) needs_recount_ = true;
}

void Ledger::record_news(bool charges) {
    const bool any_ended = runs_.has_news_of_an_end();
    std::vector<state::Stretch> news = runs_.take_news();
    if (charges && any_ended) {
        news.back().totals = watch_.allow([&] {
            for (const state::Stretch& stretch : news) {
                if (stretch.length() > Seconds{0}) charge_now(stretch, {decay_.half_life});
            }
        });
    }
    for (state::Stretch& stretch : news) {
        // A checkpoint is on its way if there is no journal that these could continue.
        if (first_cycle_done_ && !was_stepped_) journal_ += state::encode(stretch);
        if (stretch.length() > Seconds{0}) ended_.push_back({std::move(stretch), charges});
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
    for (Ended& ended : ended_) ended.stretch.shift(step.size);
    was_stepped_ = true;
}

Disturbance Ledger::disturbance() {
    const AccountsLock accounts{read_usage};
    const OwnLock lock{mutex_};
    const Time now = follow_clock();
    if (was_stepped_ || watch_.sees_edit()) return Disturbance::unsaved;
    if (first_cycle_done_) runs_.confirm_prices(now);
    return needs_recount_ ? Disturbance::miscount : Disturbance::none;
}

std::optional<state::Pulse> Ledger::take_pulse() {
    const OwnLock lock{mutex_};
    const Time now = follow_clock();
    const bool is_new = std::exchange(last_pulse_, now) != now && now > decayed_to_;
    if (!is_new || was_stepped_ || runs_.size() == 0) return std::nullopt;
    return state::Pulse{now, decay_};
}

void Ledger::observe(const job_record_t& job, Time now) {
    if (!has_run(job)) return;
    runs_.observe(job, now);
    if (arrears_) arrears_->observe(job, now);
}

void Ledger::discover_runs() {
    if (const ControllerLock jobs{read_jobs}; known_starts_ == start_count()) return;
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

bool Ledger::jobs_have_changed() {
    const ControllerLock jobs{read_jobs};
    if (surveyed_update_ == last_job_update && known_starts_ == start_count()) return false;
    // That time is in whole seconds, so a later change in the same second would not show.
    surveyed_update_ = last_job_update;
    if (from_epoch(last_job_update) == wall_time()) surveyed_update_.reset();
    return true;
}

bool Ledger::survey() {
    const bool may_have_ended = !slurm::enforces_limits() && jobs_have_changed();
    discover_runs();
    if (may_have_ended) {
        const ControllerLock jobs{read_jobs};
        const AccountsLock accounts{read_usage};
        const OwnLock lock{mutex_};
        runs_.refresh(follow_clock(), [](Run&, job_record_t&) {});
    }
    if (const OwnLock lock{mutex_}; !runs_.has_news_of_an_end()) {
        record_news(/*charges=*/false);
        return false;
    }
    const ControllerLock jobs{jobs_for_charging()};
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    record_news(/*charges=*/true);
    return true;
}

CycleSpan Ledger::begin_span(const AccountingRequest& request, Time now) {
    // A new half-life counts from the moment when it is read. Time that slurmctld was down counts
    // under the one that it starts with, as under stock.
    const Seconds next = request.settings.half_life;
    const HalfLife half_life{first_cycle_done_ ? decay_.half_life : next};
    decay_ = decay_terms(next);
    CycleSpan span{std::exchange(decayed_to_, now), now, no_time, half_life};

    // A reset that lies a little ahead must not happen twice; one far ahead must not block all.
    if (last_reset_ > now + std::chrono::days{35}) last_reset_ = now;
    const Time boundary =
        request.reset_now ? now : reset_boundary(request.settings.reset_period, now);
    if (request.reset_now || boundary > last_reset_) {
        log_info("resetting all usage, as PriorityUsageResetPeriod asks");
        span.reset_at = last_reset_ = boundary;
    }
    return span;
}

Counting Ledger::choose_counting(const AccountingRequest& request, Time now) {
    if (!slurm::enforces_limits()) return Counting::run_down;
    const bool is_off = runs_.take_miscounted();
    const bool must_recount = is_off || needs_recount_ || !first_cycle_done_ || was_stepped_ ||
                              request.wants_checkpoint || watch_.sees_edit();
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

void Ledger::collect_running(const AccountingRequest& request, const CycleSpan& span, Dues& dues,
                             Accounting& result) {
    const Time now = result.now;
    // Nearly all runs were last charged at the same moment.
    Dues::Owed owed;
    const auto collect = [&](Run& run, const job_record_t& job) {
        const Time from =
            std::exchange(run.mark.charged_until, std::max(now, run.mark.charged_until));
        // Nothing is charged while its nodes power up.
        const Seconds length = IS_JOB_POWER_UP_NODE((&job))
                                   ? Seconds{0}
                                   : now - std::min(std::max(from, span.reset_at), now);
        if (in_seconds(length) != owed.plain) {
            owed = {accrued(1, length, span.half_life), in_seconds(length)};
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

void Ledger::collect_past(const AccountingRequest& request, Accounting& result) {
    // Arrears cover all that this cycle would charge.
    if (arrears_ && request.wants_charges) result.charged = arrears_->collect(result.now);
    if (request.wants_charges) {
        result.charged.insert(result.charged.begin(), replayed_.begin(), replayed_.end());
    }
    arrears_.reset();
    replayed_ = std::vector<Charged>{};
}

void Ledger::collect_ended(const AccountingRequest& request, const CycleSpan& span, Dues& dues,
                           Accounting& result) {
    record_news(/*charges=*/false);
    for (const Ended& ended : std::exchange(ended_, {})) {
        if (request.wants_charges) result.charged.push_back(Charged::of(ended.stretch));
        add_ended(dues, ended, span);
    }
}

void Ledger::follow_saved_clock(Time wall, Accounting& result) {
    if (result.now == wall) return;
    log_info(fmt::format("the clock is {} s behind the saved state", (result.now - wall).count()));
    shift({.size = wall - result.now, .earliest = wall});
    result.now = wall;
}

void Ledger::save(const AccountingRequest& request, const Associations& associations,
                  Accounting& result) {
    result.tick.stamp = {result.now, last_reset_};
    result.tick.totals = watch_.totals();
    result.journal = std::exchange(journal_, {});
    result.was_stepped = std::exchange(was_stepped_, false);
    if (!result.was_edited && !result.was_stepped && !request.wants_checkpoint) return;
    state::Checkpoint& checkpoint = result.checkpoint.emplace();
    checkpoint.usage = {export_usage(associations.records()), export_qos_usage()};
    associations.for_each_link([&](state::Link link) { checkpoint.tree.push_back(link); });
    checkpoint.runs = runs_.saved();
}

Accounting Ledger::advance(const AccountingRequest& request) {
    discover_runs();
    std::optional<ControllerLock> jobs{std::in_place, jobs_for_charging()};
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    const Time wall = follow_clock();
    Accounting result{.now = first_cycle_done_ ? wall : std::max(wall, decayed_to_)};
    result.was_edited = watch_.sees_edit();
    result.tick.previous_totals = watch_.totals();
    prepare_usage();

    const CycleSpan span = begin_span(request, result.now);
    result.tick.decay = {span.half_life.length, decay_.exempt_qos};
    result.tick.reset_at = span.reset_at;
    Dues dues{runs_.size(), choose_counting(request, result.now)};
    collect_running(request, span, dues, result);
    collect_ended(request, span, dues, result);
    collect_past(request, result);
    runs_.forget_step();
    // Whoever starts or ends a job from here on waits for the accounting cache, and so comes after.
    jobs.reset();

    Associations associations = settle(dues, span, trail_);
    if (watch_.accept(associations, span.kept())) result.was_edited = true;
    follow_saved_clock(wall, result);
    first_cycle_done_ = true;
    save(request, associations, result);

    result.tree = associations.take_tree();
    result.standings = fair_share(result.tree, request.settings);
    associations.publish(result.tree, result.standings, request.settings.flags.algorithm);
    result.associations = associations.rated(result.standings);
    if (request.wants_names) result.names = associations.names();
    return result;
}

}  // namespace fairway::plugin
