// SPDX-License-Identifier: GPL-2.0-or-later
#include "scoring.hpp"

#include <algorithm>
#include <iterator>

#include "job_walk.hpp"
#include "slurm/compat/job_priorities.hpp"

namespace fairway::plugin {
namespace {

/// Backfill gives up its pass when this is marked, so it is marked only for a real change.
void mark_if_changed(const Scorer& scorer) {
    if (scorer.changed()) last_job_update = time(nullptr);
}

void write_head(const Rules& rules, const std::vector<std::uint32_t>& head) {
    if (head.empty()) return;
    const ControllerLock jobs{write_jobs};
    const AccountsLock accounts{read_accounts};
    Scorer scorer{rules, rules.ranked_at};
    for (const std::uint32_t id : head) {
        if (job_record_t* const job = find_job_record(id)) scorer.update(*job);
    }
    mark_if_changed(scorer);
}

}  // namespace

void Scorer::assign(std::uint32_t& priority, std::uint32_t value) {
    if (value == priority || (value < priority && rules_.settings.flags.increase_only)) return;
    priority = value;
    changed_ = true;
}

std::uint32_t Scorer::score(job_record_t& job) {
    if (job.prio_factors == nullptr) job.prio_factors = slurm::allocate<slurm::Factors>();
    slurm::Factors& factors = *job.prio_factors;
    const bool set_by_hand = job.direct_set_prio != 0 && job.priority > 0;
    if (set_by_hand || job.details == nullptr) {
        factors = {};
        return set_by_hand ? job.priority : 0;
    }

    reader_.read(job);
    const StoredScore result{rules_.ranking->score(reader_.job(), reader_.context(), now_),
                             reader_.context(), rules_.settings};
    result.write_factors(job);
    factors.nice = job.details->nice;

    if (slurm::has_choices(job)) {
        score_choices(job, result.priority);
    } else {
        slurm::drop_choice_priorities(job);
    }
    return result.priority;
}

void Scorer::score_choices(job_record_t& job, std::uint32_t own_priority) {
    partitions_.clear();
    slurm::for_each<part_record_t>(job.part_ptr_list,
                                   [&](auto& each) { partitions_.push_back(&each); });
    slurm::order_by_tier(job, partitions_);
    if (partitions_.empty()) partitions_.push_back(job.part_ptr);
    qos_.clear();
    slurm::for_each<slurmdb_qos_rec_t>(slurm::qos_choices(job),
                                       [&](auto& each) { qos_.push_back(&each); });
    if (qos_.empty()) qos_.push_back(nullptr);

    auto priority = slurm::choice_priorities(job, partitions_.size() * qos_.size()).begin();
    for (const part_record_t* const partition : partitions_) {
        if (partition == job.part_ptr && qos_.front() == nullptr) {
            assign(*priority++, own_priority);
            continue;
        }
        reader_.choose(partition);
        for (const slurmdb_qos_rec_t* const qos : qos_) {
            if (qos != nullptr) choose_listed_qos(reader_, rules_, job, *qos);
            assign(*priority++,
                   rules_.ranking->score(reader_.job(), reader_.context(), now_).priority);
        }
    }
}

void Scorer::update(job_record_t& job, const StoredScore* planned) {
    // Priority 0 is a hold.
    if (!is_scored(job, rules_.settings) || job.priority == 0 || IS_JOB_POWER_UP_NODE((&job)))
        return;
    if (planned == nullptr || job.direct_set_prio != 0 || job.prio_factors == nullptr ||
        slurm::has_choices(job)) {
        assign(job.priority, score(job));
        return;
    }
    planned->write_factors(job);
    assign(job.priority, planned->priority);
}

void choose_listed_qos(JobReader& reader, const Rules& rules, const job_record_t& job,
                       const slurmdb_qos_rec_t& qos) {
    // As under stock, a listed QOS of priority 0 has the term of the job's own.
    reader.choose(qos.priority == 0 && rules.traits.adds_factors ? job.qos_ptr : &qos);
}

std::size_t write_priorities(const Rules& rules, Plan plan) {
    if (rules.traits.follows_queue) write_head(rules, plan.head());
    std::size_t count = 0;
    // The list is in order of submission, so jobs that have started come in long runs.
    std::vector<job_record_t*> due;
    const auto prefetch = [&](const job_record_t* job) {
        due.empty() ? prefetch_state(job) : prefetch_record(job);
    };
    walk_jobs(write_jobs, prefetch, [&](JobSlice all) {
        count += all.size();
        due.clear();
        std::copy_if(all.begin(), all.end(), std::back_inserter(due),
                     [&](const job_record_t* job) { return is_scored(*job, rules.settings); });
        if (due.empty() || shutting_down()) return;
        const AccountsLock accounts{read_accounts};
        Scorer scorer{rules, rules.ranked_at};
        if (plan.empty()) {
            for_each_warmed(due, prefetch_parts(*rules.associations),
                            [&](auto& job) { scorer.update(job); });
        } else {
            for_each_warmed(due, prefetch_factors,
                            [&](auto& job) { scorer.update(job, plan.take(job)); });
        }
        mark_if_changed(scorer);
    });
    return count;
}

}  // namespace fairway::plugin
