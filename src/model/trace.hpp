// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/units.hpp"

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

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads <=>.
    auto operator<=>(const Requirements&) const = default;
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
    Time submit = no_time;
    /// When holds and dependencies let it go; not before `submit`.
    Time eligible = no_time;
    /// From `eligible` to its recorded start; negative if the trace does not say.
    Seconds recorded_wait{-1};
    Seconds run_time{0};
    /// 0 if the partition's limit applied.
    Seconds time_limit{0};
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
};

}  // namespace fairway
