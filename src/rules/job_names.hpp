// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"
#include "rules/queue_order.hpp"

namespace fairway {

/// A job's id as squeue prints it: 12, 12_3, 12_[4-9] or 12+1.
[[nodiscard]] std::string job_label(const JobRecord& job);

struct TaskRange {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t step = 1;
};

/// The array tasks that a record stands for, from a list such as "1,4-20:2%5".
[[nodiscard]] std::vector<TaskRange> task_ranges(const JobRecord& job);

/// Whether Slurm left the end of that list out.
[[nodiscard]] bool is_cut_short(const JobRecord& job);

/// How many tasks a record stands for, whatever its array's throttle; 1 for a plain job.
[[nodiscard]] std::uint32_t task_count(const JobRecord& job);

/// A job as a user names it.
struct JobName {
    std::uint32_t id = 0;
    std::optional<std::uint32_t> task;
    std::optional<std::uint32_t> het_offset;
    /// It was given as 12_[4-9], so it means what remains of the array.
    bool rest_of_array = false;

    /// Takes any form that `job_label` gives; empty for anything else.
    [[nodiscard]] static std::optional<JobName> parse(std::string_view text);

    /// A bare id also names every task of that array, and every component of that job.
    [[nodiscard]] bool matches(const JobRecord& job) const;
};

/// Names for positions that may be `no_index`, which give an empty one.
[[nodiscard]] std::string_view partition_name(const Cluster& cluster, Index partition);
[[nodiscard]] std::string_view qos_name(const Cluster& cluster, Index qos);

}  // namespace fairway
