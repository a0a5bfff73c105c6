// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "rules/job_names.hpp"

namespace fairway {

/// The records of one array.
struct JobArray {
    std::vector<const JobRecord*> running;
    std::vector<const JobRecord*> pending;
    /// Those that were split off, by task.
    std::map<std::uint32_t, const JobRecord*> tasks;
    /// 0 if any number may run at once. Slurm reports it with one of the records only.
    std::uint32_t throttle = 0;
};

/// Finds the jobs of a snapshot that belong together, or that a dependency names.
class RelatedJobs {
public:
    using Jobs = std::span<const JobRecord* const>;

    /// `snapshot` must outlive it.
    explicit RelatedJobs(const Snapshot& snapshot);

    /// Null if there is none.
    [[nodiscard]] const JobArray* array(std::uint32_t id) const;

    /// The pending parts of a heterogeneous job, by offset; empty for another job.
    [[nodiscard]] Jobs parts_of(const JobRecord& job) const;

    /// The record with that id, or the one that stands for that task; null if there is none.
    [[nodiscard]] const JobRecord* find(const JobName& name);

    /// Its user's jobs of the same name: those that run, and then the others by id.
    [[nodiscard]] Jobs namesakes_of(const JobRecord& job);

private:
    const Snapshot& snapshot_;
    std::unordered_map<std::uint32_t, JobArray> arrays_;
    std::unordered_map<std::uint32_t, std::vector<const JobRecord*>> parts_;
    /// These two cover every job, so they are filled only when a dependency needs them.
    std::unordered_map<std::uint32_t, const JobRecord*> by_id_;
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const JobRecord*>> by_name_;
};

}  // namespace fairway
