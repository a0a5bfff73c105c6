// SPDX-License-Identifier: GPL-2.0-or-later
#include "scoring.hpp"

#include <algorithm>
#include <functional>

#include "job_walk.hpp"
#include "slurm/compat/job_priorities.hpp"

namespace fairway::plugin {
namespace {

/// Several times what the main scheduler looks at by default.
constexpr std::size_t head_of_queue = 512;

/// Backfill gives up its pass when this is marked, so it is marked only for a real change.
void mark_if_changed(const Scorer& scorer) {
    if (scorer.changed()) last_job_update = time(nullptr);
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
    const auto [priority, terms] = rules_.ranking->score(reader_.job(), reader_.context(), now_);
    factors.priority_age = terms.age;
    factors.priority_assoc = terms.association;
    // UsageThreshold reads this, so it shows real usage under every policy.
    factors.priority_fs = rules_.settings.weights.fair_share * reader_.context().fair_share;
    factors.priority_js = terms.size;
    factors.priority_part = terms.partition;
    factors.priority_qos = terms.qos;
    factors.priority_site = job.site_factor;
    factors.nice = job.details->nice;

    if (job.part_ptr_list != nullptr || slurm::qos_choices(job) != nullptr) {
        score_choices(job);
    } else {
        slurm::drop_choice_priorities(job);
    }
    return priority;
}

void Scorer::score_choices(job_record_t& job) {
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
        reader_.choose(partition);
        for (const slurmdb_qos_rec_t* const qos : qos_) {
            if (qos != nullptr) choose_listed_qos(reader_, rules_, job, *qos);
            assign(*priority++,
                   rules_.ranking->score(reader_.job(), reader_.context(), now_).priority);
        }
    }
}

void Scorer::update(job_record_t& job) {
    const bool due = IS_JOB_PENDING((&job)) || rules_.settings.flags.calculate_running;
    // Priority 0 is a hold.
    if (!due || job.priority == 0 || IS_JOB_POWER_UP_NODE((&job))) return;
    assign(job.priority, score(job));
}

void choose_listed_qos(JobReader& reader, const Rules& rules, const job_record_t& job,
                       const slurmdb_qos_rec_t& qos) {
    // As under stock, a listed QOS of priority 0 has the term of the job's own.
    reader.choose(qos.priority == 0 && rules.traits.adds_factors ? job.qos_ptr : &qos);
}

void write_head(const Rules& rules, const Standings& standings, const Queue& queue) {
    const JobContexts context_of{rules.copy->cluster, standings};
    std::vector<std::uint32_t> next(queue.jobs.size(), 0);
    std::vector<std::uint32_t> best;
    for (std::size_t at = 0; at < next.size(); ++at) {
        const Job& job = queue.jobs[at];
        if (job.state == JobState::running || queue.priorities[at] == 0) continue;
        next[at] = rules.ranking->score(job, context_of(job), rules.ranked_at).priority;
        if (job.state == JobState::eligible) best.push_back(next[at]);
    }
    std::uint32_t threshold = lowest_priority;
    if (best.size() > head_of_queue) {
        std::nth_element(best.begin(), best.begin() + head_of_queue, best.end(), std::greater{});
        threshold = std::max(threshold, best[head_of_queue]);
    }
    std::vector<std::uint32_t> head;
    for (std::size_t at = 0; at < next.size(); ++at) {
        const std::uint32_t old = queue.priorities[at];
        if (next[at] != 0 && next[at] != old && std::max(next[at], old) >= threshold) {
            head.push_back(queue.jobs[at].id);
        }
    }
    if (head.empty()) return;

    const ControllerLock jobs{write_jobs};
    const AccountsLock accounts{read_accounts};
    Scorer scorer{rules, rules.ranked_at};
    for (const std::uint32_t id : head) {
        if (job_record_t* const job = find_job_record(id)) scorer.update(*job);
    }
    mark_if_changed(scorer);
}

std::size_t write_priorities(const Rules& rules) {
    std::size_t count = 0;
    walk_jobs(write_jobs, prefetch_record, [&](JobSlice slice) {
        if (shutting_down()) return;
        const AccountsLock accounts{read_accounts};
        Scorer scorer{rules, rules.ranked_at};
        for_each_warmed(slice, [&](job_record_t* job) { scorer.update(*job); });
        mark_if_changed(scorer);
        count += slice.size();
    });
    return count;
}

}  // namespace fairway::plugin
