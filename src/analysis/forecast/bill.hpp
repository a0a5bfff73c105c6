// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway::forecast {

/// A job that has not been submitted. An empty name stands for the default.
struct JobRequest {
    std::string partition;
    std::string qos;
    std::uint32_t nodes = 1;
    /// Over all nodes; by default one on each.
    std::optional<std::uint32_t> cpus;
    /// These two are for each node, as in sbatch. An entry of `gres` is NAME[:TYPE][:COUNT].
    std::optional<std::uint64_t> memory_mb;
    std::vector<std::string> gres;
    std::optional<Seconds> time;
};

/// What a job is charged if it runs to its time limit.
struct Bill {
    /// Empty if the source has none.
    std::string partition;
    std::string qos;
    /// Such as "cpu=1,mem=65536,node=1".
    std::string tres;
    Seconds time{0};
    double usage_factor = 1;
    /// With `usage_factor` applied.
    BillingRate rate = 0;
    /// What had to be assumed, as sentences.
    std::vector<std::string> notes;

    /// Before decay.
    [[nodiscard]] Usage total() const { return rate * in_seconds(time); }
};

/// `no_index` if the cluster has none. Throws `std::runtime_error` for one that it lacks.
[[nodiscard]] Index partition_for(const Cluster& cluster, const JobRequest& request);

/// `association` may be `no_index`; its limits can set the default time. Throws as `partition_for`
/// does, also for a QOS or a malformed GRES.
[[nodiscard]] Bill bill_for(const Snapshot& snapshot, const JobRequest& request, Index association);

/// For a pending job, under its first partition and QOS.
[[nodiscard]] Bill bill_for(const Snapshot& snapshot, const JobRecord& record);

}  // namespace fairway::forecast
