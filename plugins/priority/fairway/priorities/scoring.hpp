// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "priorities/basis.hpp"
#include "priorities/plan.hpp"
#include "records/job_reader.hpp"
#include "records/job_walk.hpp"

namespace fairway::plugin {

/// Whether a job in its state has a priority that is kept up to date.
[[nodiscard]] inline bool is_scored(const job_record_t& job, const Settings& settings) {
    return IS_JOB_PENDING((&job)) || settings.flags.calculate_running;
}

/// Writes priorities and factors into job records. Make and use it within one hold of the job
/// write lock and `read_accounts`.
class Scorer {
public:
    Scorer(const PriorityBasis& basis, Time now) : basis_(basis), now_(now), reader_(basis, now) {}

    /// Fills the job's factors and its priorities by partition and QOS, and returns its priority.
    [[nodiscard]] std::uint32_t score(job_record_t& job);

    /// A cycle's work on some jobs, with the scores that `plan` has.
    void update(JobSlice jobs, Plan& plan);

    /// Whether any priority that the scheduler reads has changed.
    [[nodiscard]] bool changed() const { return changed_; }

private:
    using Partitions = std::span<part_record_t* const>;

    /// For at most `prefetch_batch` jobs.
    void update_batch(JobSlice jobs, Plan& plan);
    /// Adds the job's list of partitions, if it has one, to `partitions_`.
    void read_partitions(job_record_t& job);
    [[nodiscard]] std::uint32_t score(job_record_t& job, Partitions partitions);
    void score_choices(job_record_t& job, Partitions partitions, const Score& own);
    void assign(std::uint32_t& priority, std::uint32_t value);

    const PriorityBasis& basis_;
    Time now_;
    JobReader reader_;
    std::vector<part_record_t*> partitions_;
    std::vector<const slurmdb_qos_rec_t*> qos_;
    bool changed_ = false;
};

/// Puts the job that `reader` has read under one QOS of its list.
void choose_listed_qos(JobReader& reader, const PriorityBasis& basis, const job_record_t& job,
                       const slurmdb_qos_rec_t& qos);

/// Updates every job. It gives up if slurmctld is stopping.
///
/// The plan's head goes first, in one hold, so that the scheduler sees only new ranks there while
/// the rest is worked through.
void write_priorities(const PriorityBasis& basis, Plan plan);

}  // namespace fairway::plugin
