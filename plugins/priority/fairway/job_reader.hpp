// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's job records as plain data. All need the job lock and `read_accounts`.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/job_context.hpp"
#include "model/cluster.hpp"
#include "model/job.hpp"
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

/// A copy of the cluster, and where Slurm's records are in it.
struct ClusterCopy {
    struct NameHash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    Cluster cluster;
    std::unordered_map<std::uint32_t, Index> associations;
    std::unordered_map<std::uint32_t, Index> qos;
    std::unordered_map<std::string, Index, NameHash, std::equal_to<>> partitions;

    /// `no_index` for what is not in the copy.
    [[nodiscard]] Index association_at(std::uint32_t id) const;
    [[nodiscard]] Index qos_at(std::uint32_t id) const;
    [[nodiscard]] Index partition_at(std::string_view name) const;
};

/// Reads one job after another, reusing its memory.
class JobReader {
public:
    /// Without `copy`, it reads only what Slurm's factors need.
    JobReader(const Settings& settings, const ClusterCopy* copy, Time now);

    /// Reads a job that has details, under its own partition and QOS.
    void read(job_record_t& record);

    /// Puts the job that was read under another partition, or QOS; either may be null.
    void choose(const part_record_t* partition);
    void choose(const slurmdb_qos_rec_t* qos);

    [[nodiscard]] const Job& job() const { return job_; }
    [[nodiscard]] const JobContext& context() const { return context_; }

private:
    void read_tres(const job_record_t& record);
    void read_for_queue(job_record_t& record);

    const Settings& settings_;
    const ClusterCopy* copy_;
    Time now_;
    Job job_;
    JobContext context_;
    std::vector<std::uint64_t> tres_;
};

}  // namespace fairway::plugin
