// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "model/resources/job_shape.hpp"

namespace fairway {

/// What a job held, summed over its nodes.
struct Resources {
    std::uint32_t cpus = 1;
    /// 0 if the trace does not say.
    std::uint32_t nodes = 0;
    std::uint32_t gpus = 0;
    std::uint64_t memory_mb = 0;
    /// Other TRES, such as "gres/gpu:a100". They are billed and limited, but not placed.
    std::map<std::string, std::uint64_t> others;

    friend auto operator<=>(const Resources&, const Resources&) = default;
};

/// What a job asked for besides amounts, as Slurm spells it. An empty one asks for nothing.
struct Requirements {
    /// Positions in `Trace::names`: the partitions that it named besides `TraceJob::partition`.
    std::vector<Index> other_partitions;
    std::string features;
    std::string required_nodes;
    std::string excluded_nodes;
    std::string reservation;
    /// Such as "matlab:2,ansys".
    std::string licences;
    /// Such as "afterok:12:13,singleton", in the ids of the trace.
    std::string dependency;
    /// Its name, where a dependency on `singleton` needs it.
    std::string name;
    /// How many tasks of its array may run at once; 0 if any number may.
    std::uint32_t array_throttle = 0;
    std::int32_t nice = 0;
    bool exclusive = false;
    /// Only a snapshot tells this, and only of a pending job.
    std::optional<JobShape> shape;

    auto operator<=>(const Requirements&) const = default;
};

/// What a running job has of one node.
struct Holding {
    /// A position in `Trace::names`.
    Index node = 0;
    std::uint32_t cpus = 0;
    std::uint32_t gpus = 0;
    std::uint64_t memory_mb = 0;
};

/// What a snapshot tells of a job that a trace carries over from it, besides its row.
struct CarriedJob {
    /// A position in `Snapshot::jobs`.
    Index record = no_index;
    /// Its own id, which a task of an array has too.
    std::uint32_t id = 0;
    /// How many tasks of an array each of its rows stands for.
    std::uint32_t tasks = 1;
    /// The controller's, in `TraceJob::partition` and in each of `Requirements::other_partitions`.
    std::uint32_t priority = 0;
    std::vector<std::uint32_t> other_priorities;
    std::int32_t site = 0;
    bool fixed_priority = false;
    bool expedited = false;
    bool held = false;
    bool requeues = true;
    /// Slurm's reason, if that says that it cannot run as it was submitted.
    std::string refusal;
    Time accrue = no_time;
    Time deadline = no_time;
    Seconds least_time{0};

    /// The rest is for a job that runs, and `start` is `no_time` for any other.
    Time start = no_time;
    /// When it reaches its time limit.
    Time end = no_time;
    Time preemptable = no_time;
    bool suspended = false;
    std::vector<Holding> holdings;
    /// In `Trace::requirements`, what it asks for once it is requeued; `no_index` if that is what
    /// it has.
    Index requeued_as = no_index;
};

/// How far a job had come when its trace ended. Only a trace for learning has any but `ended`.
enum class Progress : std::uint8_t {
    ended,
    running,
    pending,
    /// Cancelled in the queue, after `recorded_wait`.
    withdrawn,
    /// Held or dependent throughout.
    ineligible,
};

/// One run of a job.
struct TraceJob {
    /// As the trace spells it, such as "4711_3".
    std::string id;
    /// Positions in `Trace::names`; 0 if the trace gives none.
    Index user = 0;
    Index account = 0;
    Index group = 0;
    Index partition = 0;
    Index qos = 0;
    /// A position in `Trace::resources`.
    Index resources = 0;
    /// A position in `Trace::requirements`.
    Index requirements = 0;
    /// It did not end with status 0, as a dependency sees it.
    bool failed = false;
    Progress progress = Progress::ended;
    Time submit = no_time;
    /// When holds and dependencies let it go; not before `submit`.
    Time eligible = no_time;
    /// From `eligible` to its recorded start; negative if the trace does not say.
    Seconds recorded_wait{-1};
    /// Negative for a carried job that is to run until its time limit.
    Seconds run_time{0};
    /// 0 if the partition's limit applied.
    Seconds time_limit{0};
    /// What it asked for, in `Trace::resources`; `no_index` if the trace does not say.
    Index requested = no_index;
    /// A position in `Trace::carried`; `no_index` unless it comes from a snapshot.
    Index carried = no_index;
};

/// How many rows or jobs were left out, by cause.
using SkipCounts = std::map<std::string, std::size_t>;

/// Names for a note, since a trace may have thousands: "a, b, c", or the first eight "and 5 more".
template <typename Names>
[[nodiscard]] std::string first_few(const Names& names) {
    constexpr std::size_t most = 8;
    std::string text;
    std::size_t count = 0;
    for (const std::string& name : names) {
        if (count == most) return text + " and " + std::to_string(names.size() - most) + " more";
        text.append(count++ == 0 ? "" : ", ") += name;
    }
    return text;
}

inline constexpr std::size_t most_trace_jobs = 20'000'000;
inline constexpr Seconds longest_trace = std::chrono::years{30};
inline constexpr Seconds longest_run_time = std::chrono::years{5};

/// The jobs that a cluster ran.
struct Trace {
    /// In order of submission, and within `longest_trace` of each other.
    std::vector<TraceJob> jobs;
    std::vector<std::string> names{""};
    std::vector<Resources> resources;
    std::vector<Requirements> requirements{{}};
    SkipCounts skipped;
    /// What had to be assumed in reading it, as sentences.
    std::vector<std::string> notes;
    /// The size of the machine, if the trace gives it; else 0.
    std::uint32_t machine_nodes = 0;
    std::uint32_t machine_cpus = 0;
    /// Empty if the trace does not say.
    std::string cluster;
    /// When the snapshot that it continues was taken; `no_time` if it begins on an empty cluster.
    Time resumed_at = no_time;
    std::vector<CarriedJob> carried;
    /// What was then in use by jobs that PrivateData hides.
    std::vector<Holding> unseen_load;
};

}  // namespace fairway
