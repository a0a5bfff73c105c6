// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/runs.hpp"

#include <algorithm>
#include <utility>

#include "records/job_reader.hpp"
#include "slurm/compat/settings.hpp"
#include "usage/payers.hpp"

namespace fairway::plugin {
namespace {

BillingRate billed_rate(const job_record_t& job) {
    // slurmctld works this out when the job starts or is resized.
    if (job.billable_tres != NO_VAL) return job.billable_tres;
    if (job.part_ptr == nullptr || job.part_ptr->billing_weights == nullptr) return job.total_cpus;
    return assoc_mgr_tres_weighted(job.tres_alloc_cnt, job.part_ptr->billing_weights,
                                   slurm::priority_bits(slurm_conf), /*locked=*/true);
}

std::uint32_t id_of(const slurmdb_qos_rec_t* qos) {
    return qos != nullptr ? qos->id : 0;
}

/// A quick proof that `payer_of` would give the run's payer again, from what can change during a
/// run.
bool still_pays(const Run& run, const job_record_t& job) {
    const state::Payer& payer = run.payer;
    return run.tres_count == g_tres_count && job.assoc_ptr != nullptr &&
           payer.association == job.assoc_id && payer.qos == id_of(job.qos_ptr) &&
           payer.partition_qos == id_of(partition_qos(job)) && payer.rate == job.billable_tres &&
           payer.usage_factor == usage_factor(job) && payer.cpus == job.total_cpus &&
           payer.nodes == job.tres_alloc_cnt[TRES_ARRAY_NODE] &&
           payer.memory_mb == job.tres_alloc_cnt[TRES_ARRAY_MEM] && !IS_JOB_POWER_UP_NODE((&job));
}

bool goes_on_as_counted(const Run& run, const job_record_t& job) {
    return is_running(job) && from_epoch(job.start_time) == run.mark.start &&
           job.time_limit == run.counted.limit;
}

}  // namespace

state::Payer Runs::payer_of(const job_record_t& job) const {
    state::Payer payer{.association = job.assoc_ptr != nullptr ? job.assoc_ptr->id : 0,
                       .qos = id_of(job.qos_ptr),
                       .partition_qos = id_of(partition_qos(job)),
                       .user_id = job.user_id,
                       .group_id = job.group_id,
                       .cpus = job.total_cpus,
                       .nodes = static_cast<std::uint32_t>(job.tres_alloc_cnt[TRES_ARRAY_NODE]),
                       .memory_mb = job.tres_alloc_cnt[TRES_ARRAY_MEM],
                       .rate = billed_rate(job),
                       .usage_factor = usage_factor(job)};
    if (job.details != nullptr)
        payer.disk_mb = std::uint64_t{job.details->pn_min_tmp_disk} * payer.nodes;
    if (job.part_ptr != nullptr) payer.partition = job.part_ptr->name;
    payer.pool = pool_of(payer.partition);
    if (job.assoc_ptr != nullptr && job.assoc_ptr->usage->parent_assoc_ptr != nullptr) {
        payer.account = job.assoc_ptr->usage->parent_assoc_ptr->id;
    }
    const auto tres = held_tres(job);
    for (std::size_t at = 0; at < tres.size() && at < g_tres_count; ++at) {
        const std::uint64_t count = limited_count(tres, at);
        if (count != 0) payer.tres.push_back({assoc_mgr_tres_array[at]->id, count});
    }
    // Waiting for nodes to power up is free, and the job gets a new start time afterwards.
    if (IS_JOB_POWER_UP_NODE((&job))) {
        payer.usage_factor = 0;
        payer.cpus = 0;
        payer.memory_mb = payer.disk_mb = 0;
    }
    return payer;
}

std::uint32_t Runs::pool_of(std::string_view partition) const {
    const auto found = std::ranges::find(pools_, partition, &state::PoolMember::partition);
    return found != pools_.end() ? found->tres : 0;
}

bool Runs::set_rules(const std::vector<state::PoolMember>& pools, EndStates refund_states) {
    if (!endings_.set_states(refund_states) && pools == pools_) return false;
    pools_ = pools;
    // No job has this few TRES, so each payer is read in full again.
    for (Run& run : runs_) run.tres_count = 0;
    return true;
}

Run& Runs::at_start(std::uint32_t job, Time start, Time now) {
    const auto [found, is_new] = positions_.try_emplace(job, static_cast<Index>(runs_.size()));
    if (is_new) runs_.emplace_back();
    Run& run = runs_[found->second];
    if (is_new || run.mark.start != start) {
        run = {.mark = {job, start, std::max(step_.corrected(start, now), horizon_)}};
    }
    return run;
}

void Runs::take_over(const state::SavedRuns& saved) {
    const auto restore = [&](const state::Mark& mark) -> Run& {
        return at_start(mark.job, mark.start) = {.mark = mark, .restored = true};
    };
    for (const state::Mark& mark : saved.marks) restore(mark);
    for (const state::Stretch& stretch : saved.running) {
        Run& run = restore(stretch.mark);
        run.payer = stretch.payer;
        run.open = true;
    }
}

state::SavedRuns Runs::saved() const {
    state::SavedRuns saved;
    for (const Run& run : runs_) {
        if (run.open) {
            saved.running.push_back({run.mark, run.mark.start, run.payer, /*goes_on=*/true});
        } else {
            saved.marks.push_back(run.mark);
        }
    }
    return saved;
}

Run* Runs::observe(const job_record_t& job, Time now) {
    const auto found = positions_.find(job.job_id);
    if (found == positions_.end() && !has_run(job)) return nullptr;
    Run& run = found != positions_.end() ? runs_[found->second]
                                         : at_start(job.job_id, from_epoch(job.start_time), now);
    return update(run, &job, now) ? &run : nullptr;
}

std::optional<Counted> Runs::end(const job_record_t& job, Time now) {
    const auto found = positions_.find(job.job_id);
    Counted counted;
    if (found != positions_.end()) counted = std::exchange(runs_[found->second].counted, {});
    const bool is_same_run =
        found != positions_.end() && runs_[found->second].mark.start == from_epoch(job.start_time);
    if (counted.at != no_time && !is_same_run) miscounted_ = true;
    announced_ = &job;
    Run* const run = observe(job, now);
    announced_ = nullptr;
    if (run == nullptr) return std::nullopt;
    if (run->open) close(*run, now);
    return is_same_run ? counted : Counted{};
}

Time Runs::moment(std::time_t stamp, Time now) const {
    return step_.corrected(from_epoch(stamp), now);
}

bool Runs::update(Run& run, const job_record_t* job, Time now) {
    const bool has_record = job != nullptr && has_run(*job);
    if (run.counted.at != no_time && (!has_record || !goes_on_as_counted(run, *job))) {
        miscounted_ = true;
    }
    const bool is_same_run = has_record && from_epoch(job->start_time) == run.mark.start;
    if (run.open && !is_same_run) close_vanished(run, job, now);
    if (!has_record || !is_running(*job)) run.counted.at = no_time;
    if (!has_record) return false;
    if (!is_same_run) {
        // A crash can put slurmctld back to an earlier run, which has been paid for.
        const Time paid = run.restored ? std::min(run.mark.charged_until, now) : no_time;
        at_start(job->job_id, from_epoch(job->start_time), now);
        run.mark.charged_until = std::max(run.mark.charged_until, paid);
    }

    // job_end closes a resized run itself, and sees it before its size changes.
    if (run.open && job->resize_time != 0 && (run.restored || !slurm::enforces_limits())) {
        const Time resized = moment(job->resize_time, now);
        if (resized > run.mark.charged_until) close(run, std::min(resized, now));
    }
    if (is_running(*job)) {
        go_on(run, *job, now);
    } else {
        finish(run, *job, now);
    }
    run.restored = false;
    return true;
}

void Runs::close_vanished(Run& run, const job_record_t* job, Time now) {
    // A requeue wipes a run's times, but dates the new submission.
    const bool dated = job != nullptr && job->details != nullptr && job->restart_cnt > 0;
    close(run, dated ? std::min(moment(job->details->submit_time, now), now) : no_time);
    news_.back().was_forgotten = !dated;
    if (dated) endings_.label(news_.back(), *job, Endings::Sign::wiped);
}

void Runs::close_if_repriced(Run& run, const state::Payer& payer, Time latest) {
    // Nobody knows when a job got another QOS, or its nodes came up. Those count from the last
    // cycle.
    if (run.open && payer.usage_factor != run.payer.usage_factor && payer.qos == run.payer.qos &&
        payer.cpus == run.payer.cpus) {
        close(run, std::min(prices_confirmed_, latest));
    }
}

void Runs::go_on(Run& run, const job_record_t& job, Time now) {
    run.last_record = &job;
    run.last_tres = job.tres_alloc_cnt;
    if (run.open && still_pays(run, job)) return;
    run.tres_count = g_tres_count;
    endings_.watch(job);
    state::Payer payer = payer_of(job);
    if (run.open && payer == run.payer) return;
    if (run.open) miscounted_ = true;
    close_if_repriced(run, payer, now);
    // A refund needs to know where each price ended.
    if (run.open) close(run, run.mark.charged_until);
    run.payer = std::move(payer);
    run.open = true;
    run.over = false;
    news_.push_back({run.mark, run.mark.charged_until, run.payer, /*goes_on=*/true});
}

void Runs::finish(Run& run, const job_record_t& job, Time now) {
    const Time stamp = from_epoch(job.end_time);
    const Time end = run.over ? stamp : moment(job.end_time, now);
    const bool is_in_loaded_usage = job.end_time_exp == NO_VAL && end <= ended_jobs_saved_;
    if (run.open || (end > run.mark.charged_until && !is_in_loaded_usage)) {
        // Since it ended, its association may have been deleted and, in a restart, any price
        // changed.
        if (!run.open || !(run.restored || job.assoc_ptr == nullptr)) {
            state::Payer payer = payer_of(job);
            close_if_repriced(run, payer, std::min(end, now));
            run.payer = std::move(payer);
        }
        close(run, std::min(end, now));
        endings_.label(news_.back(), job,
                       &job == announced_ ? Endings::Sign::announced : Endings::Sign::recorded);
    }
    run.over = true;
    run.mark.charged_until = std::max(run.mark.charged_until, stamp);
}

void Runs::close(Run& run, Time until) {
    const Time from = run.mark.charged_until;
    run.mark.charged_until = std::max(from, until);
    run.open = false;
    // Even an empty stretch is news: a replay would otherwise go on charging the run.
    news_.push_back({run.mark, from, std::exchange(run.payer, {})});
}

void Runs::forget(std::size_t position) {
    positions_.erase(runs_[position].mark.job);
    endings_.forget(runs_[position].mark.job);
    if (position + 1 < runs_.size()) {
        runs_[position] = std::move(runs_.back());
        positions_[runs_[position].mark.job] = static_cast<Index>(position);
    }
    runs_.pop_back();
}

void Runs::shift(ClockStep step, Time horizon) {
    step_ = step;
    horizon_ = horizon;
    ended_jobs_saved_ = prices_confirmed_ = no_time;
    for (Run& run : runs_) {
        if (run.open) run.mark.charged_until += step.size;
    }
    for (state::Stretch& stretch : news_) stretch.shift(step.size);
}

bool Runs::take_miscounted() {
    return std::exchange(miscounted_, false);
}

}  // namespace fairway::plugin
