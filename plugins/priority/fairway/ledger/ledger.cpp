// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/fair_share.hpp"
#include "log.hpp"
#include "records/job_reader.hpp"
#include "records/job_walk.hpp"
#include "state/codec.hpp"
#include "usage/figures.hpp"
#include "usage/tables.hpp"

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

/// How long a job may yet run at `time`. Like usage, its limit runs on through a suspension.
Seconds time_left(const job_record_t& job, Time time) {
    const Seconds limit = std::chrono::minutes{job.time_limit};
    return std::min(limit, from_epoch(job.start_time) + limit - time);
}

/// What each of a job's TRES adds at `time` to the counters behind GrpTRESRunMins and its like.
std::uint64_t reserved_seconds(const job_record_t& job, Time time) {
    if (job.assoc_ptr == nullptr) return 0;
    constexpr double most_seconds = 0x1p62;
    return static_cast<std::uint64_t>(
        std::clamp(in_seconds(time_left(job, time)) * usage_factor(job), 0.0, most_seconds));
}

/// From 26.05 a heterogeneous job's submission tries its parts against limits on scratch counters,
/// and then ends them while they are pending. (Backfill's trials use the real counters, and
/// dress the parts up as complete.)
bool is_trial(const job_record_t& job) {
    return IS_JOB_PENDING((&job)) && !IS_JOB_COMPLETING((&job));
}

PoolUsage read_pool_usage(const PoolCarriers& pools, const Associations& associations) {
    PoolUsage result;
    if (pools.tres.empty()) return result;
    std::vector<Index> positions;
    positions.reserve(pools.tres.size());
    for (const state::NamedId& tres : pools.tres) positions.push_back(tres_position(tres.id));
    std::vector<std::vector<Usage>> usage = associations.tres_usage(positions);
    for (std::size_t at = 0; at < usage.size(); ++at) {
        result.by_pool[pools.tres[at].name] = std::move(usage[at]);
    }
    return result;
}

void publish_fair_share(const UsageRequest& request, Associations& associations,
                        UsageResult& result) {
    result.pool_usage = read_pool_usage(request.pools, associations);
    result.tree = associations.take_tree();
    result.standings = fair_share(result.tree, request.settings);
    associations.publish(result.tree, result.standings, request.settings.flags.algorithm);
    result.associations = associations.rated(result.standings);
    if (request.wants_names) result.names = associations.names();
}

}  // namespace

Ledger::Ledger(state::Recovery plan, state::Correction correction)
    : runs_(plan.horizon, plan.ended_jobs_saved),
      clock_{plan.decayed_to, plan.last_reset},
      to_restore_(std::move(plan.restoration)) {
    if (!correction.empty()) correction_ = std::move(correction);
    for (const state::Period& period : plan.replay.periods) {
        replayed_.insert(replayed_.end(), period.charges.begin(), period.charges.end());
    }
    if (to_restore_) {
        runs_.take_over(plan.replay.runs);
    } else if (!plan.replay.periods.empty()) {
        runs_since_journal_.emplace(plan.replay.periods.front().from, no_time);
        runs_since_journal_->take_over(plan.replay.runs);
    }
}

void Ledger::note_charging(const UsageRequest& request, Time from, const state::Decay& decay) {
    outgoing_.events.emplace_back(state::Charging{.from = from,
                                                  .decay = decay,
                                                  .counts_tres = slurm::enforces_limits(),
                                                  .policy_counts = request.wants_charges,
                                                  .pools = runs_.pools()});
}

bool Ledger::has_refund_due() {
    const OwnLock lock{mutex_};
    return outgoing_.has_refund_due;
}

slurmctld_lock_t Ledger::jobs_for_reading() const {
    return runs_.reads_nodes() ? read_queue : read_jobs;
}

/// The job lock to hold while asking for `write_usage`. Under private MCS labels Slurm serves sprio
/// by locking the QOS and then the associations, the reverse order, and only the job write lock
/// keeps such a request out.
slurmctld_lock_t Ledger::jobs_for_charging() const {
    return slurm_mcs_get_privatedata() != 0 ? write_jobs : jobs_for_reading();
}

void Ledger::job_ended(job_record_t& job) {
    // slurmctld reads this mark too, and skips the end of a job that has it.
    if (job.end_time_exp == NO_VAL) return;
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    const Time now = follow_clock();
    const std::optional<Counted> run = runs_.end(job, now);
    if (runs_since_journal_) runs_since_journal_->end(job, now);
    if (!is_trial(job)) job.end_time_exp = NO_VAL;
    release_counters(job, run, now);
    if (first_cycle_done_) {
        charge_news(PayerFinder{payer_records(job)});
    } else {
        record_news(runs_.take_news(), /*is_charged=*/false);
    }
}

void Ledger::release_counters(const job_record_t& job, const std::optional<Counted>& run,
                              Time now) {
    const bool trial = is_trial(job);
    const Counted counted = trial ? Counted{} : run.value_or(Counted{});
    PayerRecords payer = payer_records(job);
    if (const std::uint64_t seconds = reserved_seconds(job, counted.at); seconds > 0) {
        // Of a trial, only the partition's QOS is real. It has scratch counters only if it is also
        // the QOS of some part.
        if (trial) payer.qos = nullptr;
        Charges release{Counting::run_down};
        release.add(job.assoc_id, payer, {.tres = held_tres(job)}, {}, {.before = seconds});
        if (!trial) release.settle_associations();
        release.settle_qos();
    }
    // slurmctld's own adjustments for a new size or time limit are not exact.
    const bool is_off = counted.at != no_time ? counted.limit != job.time_limit
                                              : run && time_left(job, now) < Seconds{0};
    if (trial ? payer.partition_qos != nullptr : is_off || IS_JOB_RESIZING((&job))) {
        needs_recount_ = true;
    }
}

void Ledger::charge_news(PayerFinder finder) {
    const bool any_ended = runs_.has_news_of_an_end();
    std::vector<state::Stretch> news = runs_.take_news();
    for (const state::Stretch& stretch : news) {
        const Seconds length = stretch.length();
        if (length <= Seconds{0}) continue;
        const PayerRecords payer = finder.records(stretch.payer);
        const RunTime time{accrued(1, length, {decay_.half_life}), in_seconds(length)};
        Charges charges{Counting::none};
        charges.add(stretch.payer.association, payer, finder.tariff(stretch.payer), time);
        resets_.expect(payer, stretch, time);
        watch_.allow(payer, [&] {
            charges.settle_associations();
            charges.settle_qos();
        });
    }
    if (any_ended) news.back().totals = watch_.sure_totals();
    record_news(std::move(news), /*is_charged=*/true);
}

void Ledger::record_news(std::vector<state::Stretch> news, bool is_charged) {
    for (state::Stretch& stretch : news) {
        // A checkpoint is on its way if there is no journal that these could continue.
        if (first_cycle_done_ && !was_stepped_) journal_ += state::encode(stretch);
        if (!stretch.goes_on) outgoing_.ended.push_back(stretch);
        if (!stretch.refund_state.empty()) outgoing_.has_refund_due = true;
        if (stretch.length() > Seconds{0}) ended_.push_back({std::move(stretch), is_charged});
    }
}

std::string Ledger::take_journal() {
    const OwnLock lock{mutex_};
    return std::exchange(journal_, {});
}

Time Ledger::follow_clock() {
    for (;;) {
        const Time now = wall_time();
        const ClockStep step = steps_.step();
        if (step.size == Seconds{0}) return now;
        if (!first_cycle_done_) continue;
        log_info(
            fmt::format("the clock was stepped by {} s; no usage is charged or decayed for that",
                        step.size.count()));
        shift(step);
    }
}

void Ledger::shift(ClockStep step) {
    clock_.decayed_to += step.size;
    runs_.shift(step, clock_.decayed_to);
    for (Ended& ended : ended_) ended.stretch.shift(step.size);
    was_stepped_ = true;
}

Urgency Ledger::urgency() {
    const AccountsLock accounts{read_usage};
    const OwnLock lock{mutex_};
    const Time now = follow_clock();
    if (was_stepped_ || watch_.sees_edit()) return Urgency::unsaved;
    if (first_cycle_done_) runs_.confirm_prices(now);
    return needs_recount_ ? Urgency::miscount : Urgency::none;
}

std::optional<state::Heartbeat> Ledger::take_heartbeat() {
    const OwnLock lock{mutex_};
    const Time now = follow_clock();
    const bool is_new = std::exchange(last_heartbeat_, now) != now && now > clock_.decayed_to;
    if (!is_new || was_stepped_ || runs_.size() == 0) return std::nullopt;
    return state::Heartbeat{now, decay_};
}

void Ledger::observe(const job_record_t& job, Time now) {
    if (!has_run(job)) return;
    runs_.observe(job, now);
    if (runs_since_journal_) runs_since_journal_->observe(job, now);
}

void Ledger::discover_runs() {
    if (const ControllerLock jobs{read_jobs}; known_starts_ == start_count()) return;
    std::optional<std::uint64_t> starts;
    walk_jobs(jobs_for_reading(), prefetch_state, [&](JobSlice slice) {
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
        const ControllerLock jobs{jobs_for_reading()};
        const AccountsLock accounts{read_usage};
        const OwnLock lock{mutex_};
        runs_.refresh(follow_clock(), [](Run&, job_record_t&) {});
    }
    if (const OwnLock lock{mutex_}; !runs_.has_news_of_an_end()) {
        record_news(runs_.take_news(), /*is_charged=*/false);
        return false;
    }
    const ControllerLock jobs{jobs_for_charging()};
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    charge_news(PayerFinder{});
    return true;
}

CycleSpan Ledger::begin_cycle(const UsageRequest& request, UsageResult& result) {
    // A new half-life counts from the moment when it is read. Time that slurmctld was down counts
    // under the one that it starts with, as under stock.
    const Settings& settings = request.settings;
    const Seconds half_life = first_cycle_done_ ? decay_.half_life : settings.half_life;
    decay_ = decay_terms(settings.half_life);
    if (!first_cycle_done_)
        runs_.set_rules(request.pools.members, settings.parameters.refund_states);
    const Time from = clock_.decayed_to;
    const CycleSpan span =
        clock_.advance(result.now, {half_life}, settings.reset_period, request.reset_now);
    if (span.resets()) {
        log_info("resetting all usage, as PriorityUsageResetPeriod asks");
        const Time at = std::max(span.reset_at(), from);
        for (const state::Table table : {state::Table::associations, state::Table::qos}) {
            outgoing_.events.emplace_back(state::Reset{.table = table, .boundary = at, .at = at});
        }
    }
    result.cycle.decay = {half_life, decay_.exempt_qos};
    result.cycle.reset_at = span.reset_at();
    note_charging(request, from, result.cycle.decay);
    return span;
}

Counting Ledger::choose_counting(const UsageRequest& request, Time now) {
    if (!slurm::enforces_limits()) return Counting::none;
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

void Ledger::charge_running(const UsageRequest& request, const CycleSpan& span, Charges& charges,
                            UsageResult& result) {
    const Time now = span.until();
    const auto charge = [&](Run& run, const job_record_t& job) {
        const Time from =
            std::exchange(run.mark.charged_until, std::max(now, run.mark.charged_until));
        const Time counted_at = std::exchange(run.counted, {now, job.time_limit}).at;
        // Nothing is charged while its nodes power up.
        const RunTime time = IS_JOB_POWER_UP_NODE((&job)) ? RunTime{} : span.counted(from, now);
        charges.add(run.payer.association, payer_records(job, run.payer.pool),
                    {run.payer.rate, usage_factor(job), held_tres(job)}, time,
                    {reserved_seconds(job, counted_at), reserved_seconds(job, now)});
        ++result.running;
        if (request.wants_charges) result.charged.push_back(run.stretch(from, now));
    };
    const std::size_t not_pending = runs_.refresh(
        now, charge, [&](const Run& run) { charges.prefetch(run.payer.association); });
    result.jobs = static_cast<std::size_t>(list_count(job_list));
    result.may_have_pending = result.jobs != not_pending;

    const bool is_off =
        runs_.take_miscounted() || (known_starts_ == start_count() && !charges.explains_counters());
    needs_recount_ = is_off && charges.counting() == Counting::run_down;
}

void Ledger::charge_ended(const UsageRequest& request, const CycleSpan& span, Charges& charges,
                          UsageResult& result) {
    record_news(runs_.take_news(), /*is_charged=*/false);
    PayerFinder finder;
    for (const auto& [stretch, is_charged] : std::exchange(ended_, {})) {
        if (request.wants_charges) result.charged.push_back(stretch);
        PayerRecords payer = finder.records(stretch.payer);
        // The pools are not known before the first cycle.
        if (!first_cycle_done_) payer.pool = tres_position(runs_.pool_of(stretch.payer.partition));
        if (is_charged && !span.resets()) {
            // Where RawUsage=0 has taken the charge, there is nothing to correct.
            const auto leave_out_if_reset = [](auto*& record) {
                if (record != nullptr && !has_usage(*record->usage)) record = nullptr;
            };
            leave_out_if_reset(payer.association);
            leave_out_if_reset(payer.qos);
            leave_out_if_reset(payer.partition_qos);
        }
        const Time until = stretch.mark.charged_until;
        charges.add(
            payer.association != nullptr ? payer.association->id : 0, payer,
            finder.tariff(stretch.payer),
            is_charged ? span.still_owed(stretch.from, until) : span.counted(stretch.from, until));
    }
}

void Ledger::add_policy_backlog(const UsageRequest& request, UsageResult& result) {
    std::optional<Runs> runs = std::exchange(runs_since_journal_, std::nullopt);
    const std::vector<state::Stretch> replayed = std::exchange(replayed_, {});
    if (!request.wants_charges) return;
    if (runs) {
        // They cover all that this cycle has charged, and more.
        result.charged.clear();
        runs->refresh(result.now, [&](const Run& run, const job_record_t&) {
            result.charged.push_back(run.stretch(run.mark.charged_until, result.now));
        });
        for (state::Stretch& stretch : runs->take_news()) {
            if (!stretch.goes_on) result.charged.push_back(std::move(stretch));
        }
    }
    result.charged.insert(result.charged.begin(), replayed.begin(), replayed.end());
}

void Ledger::adopt_rules(const UsageRequest& request, Time now) {
    // Like a half-life, new pools count from the moment when they are read.
    if (runs_.set_rules(request.pools.members, request.settings.parameters.refund_states)) {
        runs_.refresh(now, [](Run&, job_record_t&) {});
        record_news(runs_.take_news(), /*is_charged=*/false);
    }
    note_charging(request, now, decay_);
}

void Ledger::follow_saved_clock(Time wall, UsageResult& result) {
    if (result.now == wall) return;
    log_info(fmt::format("the clock is {} s behind the saved state", (result.now - wall).count()));
    shift({.size = wall - result.now, .earliest = wall});
    result.now = wall;
}

void Ledger::describe_for_saving(const UsageRequest& request, const Associations& associations,
                                 UsageResult& result) {
    result.cycle.stamp = {result.now, clock_.last_reset};
    result.cycle.totals = watch_.totals();
    result.journal = std::exchange(journal_, {});
    result.was_stepped = std::exchange(was_stepped_, false);
    auto outgoing = std::exchange(outgoing_, {});
    result.refunded = std::move(outgoing.refunded);
    result.ended = std::move(outgoing.ended);
    result.events = std::move(outgoing.events);
    result.was_corrected = outgoing.was_corrected;
    if (request.wants_reading) {
        state::Reading& reading = result.reading.emplace(read_all_usage(associations));
        reading.at = result.now;
        runs_.list_marks(reading.running, reading.ended);
    }
    if (!result.was_edited && !result.was_corrected && !result.was_stepped &&
        !request.wants_checkpoint) {
        return;
    }
    state::Checkpoint& checkpoint = result.checkpoint.emplace();
    checkpoint.usage = {export_usage(associations.records()), export_qos_usage()};
    checkpoint.tree = associations.links();
    checkpoint.runs = runs_.saved();
}

UsageResult Ledger::advance(const UsageRequest& request) {
    discover_runs();
    std::optional<ControllerLock> jobs{std::in_place, jobs_for_charging()};
    const AccountsLock accounts{write_usage};
    const OwnLock lock{mutex_};
    const Time wall = follow_clock();
    UsageResult result{.now = first_cycle_done_ ? wall : std::max(wall, clock_.decayed_to)};

    result.was_edited = watch_.sees_edit();
    result.cycle.previous_totals = watch_.totals();
    std::optional<Corrector> corrector = prepare_usage(result.was_edited, result.now);
    const CycleSpan span = begin_cycle(request, result);
    Charges charges{choose_counting(request, result.now), runs_.size()};
    charge_running(request, span, charges, result);
    charge_ended(request, span, charges, result);
    add_policy_backlog(request, result);
    adopt_rules(request, result.now);
    runs_.forget_step();
    // Whoever starts or ends a job from here on waits for the accounting cache, and so comes after.
    jobs.reset();

    Associations associations = settle(charges, span, corrector);
    if (watch_.accept(associations, span.kept())) result.was_edited = true;
    resets_.accept(associations);
    follow_saved_clock(wall, result);
    first_cycle_done_ = true;
    describe_for_saving(request, associations, result);
    publish_fair_share(request, associations, result);
    return result;
}

}  // namespace fairway::plugin
