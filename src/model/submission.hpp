// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "model/resources/job_shape.hpp"

namespace fairway {

/// A job that has not been submitted, as sbatch's options describe it. A count of 0 or an empty
/// name means that the option was not given.
struct Submission {
    std::string account;
    std::vector<std::string> partitions;
    std::vector<std::string> qos;
    /// In whole minutes; may be `unlimited_time`.
    Seconds time_limit{0};
    Seconds least_time{0};

    std::uint32_t min_nodes = 0;
    std::uint32_t max_nodes = 0;
    bool use_min_nodes = false;
    std::uint32_t tasks = 0;
    std::uint32_t tasks_per_node = 0;
    std::uint32_t tasks_per_core = 0;
    std::uint32_t tasks_per_gpu = 0;
    std::uint32_t cpus_per_task = 0;
    std::uint32_t cpus_per_gpu = 0;
    std::uint32_t min_cpus_per_node = 0;
    std::uint32_t sockets_per_node = 0;
    std::uint32_t threads_per_core = 0;
    bool overcommit = false;
    Sharing sharing = Sharing::usual;

    std::optional<MemoryRequest> memory;
    std::uint32_t disk_mb = 0;

    std::vector<GresRequest> gres;

    /// These are spelt as in `JobRecord`.
    std::string features;
    std::string required_nodes;
    std::string excluded_nodes;
    std::string licences;
    std::string reservation;

    /// 0 unless it is an array.
    std::uint32_t array_size = 0;
    std::uint32_t highest_array_index = 0;
    std::uint32_t array_throttle = 0;

    /// As they were typed, since a time such as "16:00" depends on when it is read.
    std::string begin;
    std::string deadline;
    std::string dependency;
    std::string name;
    std::int32_t nice = 0;
    bool held = false;

    /// A script's `--clusters`.
    std::string clusters;
    /// What was read otherwise than its author may expect, as sentences.
    std::vector<std::string> notes;
};

}  // namespace fairway
