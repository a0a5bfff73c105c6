// SPDX-License-Identifier: GPL-2.0-or-later
#include "priorities/scoring.hpp"

#include <algorithm>
#include <array>

#include "slurm/compat/job_priorities.hpp"

namespace fairway::plugin {
namespace {

/// Backfill gives up its pass when this is marked, so it is marked only for a real change.
void mark_if_changed(const Scorer& scorer) {
    if (scorer.changed()) last_job_update = time(nullptr);
}

void write_head(const PriorityBasis& basis, const std::vector<std::uint32_t>& head) {
    if (head.empty()) return;
    std::vector<job_record_t*> records;
    records.reserve(head.size());
    const ControllerLock jobs{write_jobs};
    const AccountsLock accounts{read_accounts};
    for (const std::uint32_t id : head) {
        if (job_record_t* const job = find_job_record(id)) records.push_back(job);
    }
    Scorer scorer{basis, basis.ranked_at};
    Plan none;
    scorer.update(records, none);
    mark_if_changed(scorer);
}

}  // namespace

void Scorer::assign(std::uint32_t& priority, std::uint32_t value) {
    if (value == priority || (value < priority && basis_.settings.flags.increase_only)) return;
    priority = value;
    changed_ = true;
}

void Scorer::read_partitions(job_record_t& job) {
    if (job.part_ptr_list == nullptr) return;
    const std::size_t first = partitions_.size();
    slurm::for_each<part_record_t>(job.part_ptr_list,
                                   [&](auto& each) { partitions_.push_back(&each); });
    slurm::order_by_tier(job, std::span{partitions_}.subspan(first));
}

std::uint32_t Scorer::score(job_record_t& job) {
    partitions_.clear();
    if (job.part_ptr_list != nullptr) partitions_.reserve(prefetch_batch);
    read_partitions(job);
    return score(job, partitions_);
}

std::uint32_t Scorer::score(job_record_t& job, Partitions partitions) {
    check_job_record(job);
    if (job.prio_factors == nullptr) job.prio_factors = slurm::allocate<slurm::Factors>();
    slurm::Factors& factors = *job.prio_factors;
    const bool set_by_hand = job.direct_set_prio != 0 && job.priority > 0;
    if (set_by_hand || job.details == nullptr) {
        factors = {};
        return set_by_hand ? job.priority : 0;
    }

    reader_.read(job);
    const Score own = basis_.ranking->score(reader_.job(), reader_.context(), now_);
    StoredScore{own, reader_.context(), basis_.settings}.write_factors(job);
    factors.nice = job.details->nice;

    if (slurm::has_choices(job)) {
        score_choices(job, partitions.empty() ? Partitions{&job.part_ptr, 1} : partitions, own);
    } else {
        slurm::drop_choice_priorities(job);
    }
    return own.priority;
}

void Scorer::score_choices(job_record_t& job, Partitions partitions, const Score& own) {
    const auto rescore = [&] {
        return basis_.ranking->rescore(own, reader_.job(), reader_.context(), now_);
    };
    qos_.clear();
    slurm::for_each<slurmdb_qos_rec_t>(slurm::qos_choices(job),
                                       [&](auto& each) { qos_.push_back(&each); });
    const std::size_t count = partitions.size() * std::max<std::size_t>(qos_.size(), 1);
    auto priority = slurm::choice_priorities(job, count).begin();
    for (const part_record_t* const partition : partitions) {
        if (qos_.empty() && partition == job.part_ptr) {
            assign(*priority++, own.priority);
            continue;
        }
        reader_.choose(partition);
        if (qos_.empty()) assign(*priority++, rescore());
        for (const slurmdb_qos_rec_t* const qos : qos_) {
            choose_listed_qos(reader_, basis_, job, *qos);
            assign(*priority++, rescore());
        }
    }
}

void Scorer::update(JobSlice jobs, Plan& plan) {
    for (std::size_t first = 0; first < jobs.size(); first += prefetch_batch) {
        update_batch(jobs.subspan(first, std::min(prefetch_batch, jobs.size() - first)), plan);
    }
}

[[gnu::flatten]] void Scorer::update_batch(JobSlice jobs, Plan& plan) {
    struct Due {
        job_record_t* job;
        std::size_t partitions_end;
    };
    // A list's lock stalls the processor, so the lists are read apart from the arithmetic.
    std::array<Due, prefetch_batch> dues;
    std::size_t count = 0;
    partitions_.clear();
    for (job_record_t* const job : jobs) {
        // Priority 0 is a hold.
        if (!is_scored(*job, basis_.settings) || job->priority == 0 || IS_JOB_POWER_UP_NODE(job))
            continue;
        read_partitions(*job);
        dues[count++] = {job, partitions_.size()};
    }

    std::size_t first = 0;
    for (const auto& [job, end] : std::span{dues}.first(count)) {
        const Partitions partitions{partitions_.data() + first, end - first};
        first = end;
        const bool is_plain = !plan.empty() && job->direct_set_prio == 0 &&
                              job->prio_factors != nullptr && !slurm::has_choices(*job);
        const StoredScore* const planned = is_plain ? plan.take(*job) : nullptr;
        if (planned != nullptr) planned->write_factors(*job);
        assign(job->priority, planned != nullptr ? planned->priority : score(*job, partitions));
    }
}

void choose_listed_qos(JobReader& reader, const PriorityBasis& basis, const job_record_t& job,
                       const slurmdb_qos_rec_t& qos) {
    // As under stock, a listed QOS of priority 0 has the term of the job's own.
    reader.choose(qos.priority == 0 && basis.traits.adds_factors ? job.qos_ptr : &qos);
}

void write_priorities(const PriorityBasis& basis, Plan plan) {
    if (basis.traits.follows_queue) write_head(basis, plan.head());
    // The list is in order of submission, so jobs that have started come in long runs.
    bool is_among_due = true;
    const auto prefetch = [&](const job_record_t* job) {
        is_among_due ? prefetch_record(job) : prefetch_state(job);
    };
    const auto is_due = [&](const job_record_t& job) { return is_scored(job, basis.settings); };
    const auto prefetch_rest = [&, all = prefetch_parts(basis)](const JobParts& job) {
        plan.empty() || job.partitions != nullptr ? all(job) : prefetch_factors(job);
    };
    walk_jobs(write_jobs, prefetch, is_due, prefetch_rest, [&](JobSlice jobs) {
        is_among_due =
            std::any_of(jobs.begin(), jobs.end(), [&](auto* job) { return is_due(*job); });
        if (!is_among_due || shutting_down()) return;
        const AccountsLock accounts{read_accounts};
        Scorer scorer{basis, basis.ranked_at};
        scorer.update(jobs, plan);
        mark_if_changed(scorer);
    });
}

}  // namespace fairway::plugin
