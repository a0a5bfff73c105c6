// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's job records as plain data. All need the job lock and `read_accounts`.

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/job_context.hpp"
#include "model/job.hpp"
#include "priorities/basis.hpp"
#include "slurm/compat/controller.hpp"

namespace fairway::plugin {

[[nodiscard]] inline double usage_factor(const job_record_t& job) {
    return job.qos_ptr != nullptr && job.qos_ptr->usage_factor >= 0 ? job.qos_ptr->usage_factor : 1;
}

/// Null if there is none, or it is the job's own QOS.
[[nodiscard]] inline slurmdb_qos_rec_t* partition_qos(const job_record_t& job) {
    const bool differs = job.part_ptr != nullptr && job.part_ptr->qos_ptr != job.qos_ptr;
    return differs ? job.part_ptr->qos_ptr : nullptr;
}

[[nodiscard]] inline Rating rating_of(const part_record_t& partition) {
    return {partition.priority_job_factor, partition.norm_priority};
}

[[nodiscard]] inline Rating rating_of(const slurmdb_qos_rec_t& qos) {
    return qos.priority != 0 ? Rating{qos.priority, qos.usage->norm_priority} : Rating{};
}

/// Reads one job after another within one hold of the locks, reusing its memory.
class JobReader {
public:
    /// Where `basis` has no copy of the cluster, it reads only what Slurm's factors need.
    JobReader(const PriorityBasis& basis, Time now);

    /// Reads a job that has details, under its own partition and QOS.
    void read(job_record_t& record);

    /// The same, for a caller that has locked the QOS but not the associations. It leaves out the
    /// association's priority, and the fair share of one that is newer than the last cycle.
    void read_without_association(job_record_t& record);

    /// Puts the job that was read under another partition, or QOS; either may be null.
    void choose(const part_record_t* partition);
    void choose(const slurmdb_qos_rec_t* qos);

    /// Like `choose`, with what a pending job would be billed there. Needs a copy of the cluster.
    void move_to(const part_record_t& partition);

    /// Whether the job's fair share depends on its partition.
    [[nodiscard]] bool is_rated_by_pool() const { return !pool_factors_.empty(); }
    [[nodiscard]] const Job& job() const { return job_; }
    [[nodiscard]] const JobContext& context() const { return context_; }

private:
    void read_tres(const job_record_t& record);
    void read_for_queue(job_record_t& record);
    void choose_pool(const part_record_t* partition);

    const Settings& settings_;
    const RatedAssociations& associations_;
    const ClusterCopy* copy_;
    const PositionsByName* pools_;
    Time now_;
    Job job_;
    JobContext context_;
    std::vector<std::uint64_t> tres_;
    /// Jobs come in runs of one partition.
    const part_record_t* last_partition_ = nullptr;
    Index last_partition_at_ = no_index;
    /// The job's association's; empty without pools, and for one that the last cycle did not rate.
    std::span<const double> pool_factors_;
    /// The pools of the partitions met so far, by a hash of the address: a name costs far more.
    std::array<std::pair<const part_record_t*, Index>, 32> known_pools_{};
};

}  // namespace fairway::plugin
