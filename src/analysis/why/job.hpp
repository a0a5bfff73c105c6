// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/when/start.hpp"
#include "analysis/why/inquiry.hpp"
#include "analysis/why/rivals/turn.hpp"
#include "rules/job_names.hpp"

namespace fairway::why {

/// The answer for one partition and QOS of a job, or for one part of a heterogeneous job.
struct PartialVerdict {
    const JobRecord* job = nullptr;
    const Placement* placement = nullptr;
    bool never = false;
    std::string verdict;
};

/// Why one job stands where it does.
struct JobAnswer : Answer {
    const JobRecord* job = nullptr;
    /// The place that the answer is about; null for a job that runs.
    const QueueEntry* entry = nullptr;
    /// From 1, as `queue` numbers it, and among the jobs that compete with it; 0 if it has none.
    std::uint32_t position = 0;
    std::uint32_t position_among_rivals = 0;
    /// The jobs before it that could want the same nodes, and that only wait their turn.
    std::uint32_t ahead = 0;
    /// Something other than busy nodes and the jobs ahead stops it.
    bool stuck = false;
    /// Waiting cannot start it, in any of its partitions and QOS.
    bool never = false;
    /// The one that the verdict names comes first. Empty only for a job that runs.
    std::vector<Obstacle> obstacles;
    std::vector<Suggestion> suggestions;
    std::vector<PartialVerdict> placements;
    /// Of a heterogeneous job, the blocking one first.
    std::vector<PartialVerdict> parts;
    /// Set only if a limit stops it in each of its partitions and QOS.
    std::optional<Breach> limit;
    /// How long until it has passed the jobs ahead; empty if it never does, or that is unknown.
    std::optional<Seconds> first_after;
    /// The pending tasks of its array that go before it.
    std::uint32_t tasks_before = 0;
    when::Start start;
    Breakdown breakdown;
};

/// Of an array or a heterogeneous job, its best-placed pending part. Throws `std::runtime_error`
/// with the likely cause if there is no such job.
[[nodiscard]] const JobRecord& find_job(const Inquiry& inquiry, const JobName& name,
                                        std::string_view typed);

/// The entry with which a job is closest to starting; null if it runs.
[[nodiscard]] const QueueEntry* best_entry(const Inquiry& inquiry, const JobRecord& job);

/// `entry` is one of `job`'s, or null if it runs. `task` is the array task that was asked about.
/// The answer tells of `start` if that is given.
[[nodiscard]] JobAnswer explain_job(const Inquiry& inquiry, const JobRecord& job,
                                    const QueueEntry* entry, std::optional<std::uint32_t> task = {},
                                    const when::Start* start = nullptr);

/// Whatever part of the priority the policy does not account for becomes a term that says so.
[[nodiscard]] Breakdown break_down(const Inquiry& inquiry, const QueueEntry& entry, Causes causes);

/// `waits_for` in JSON, a coarser word than the obstacle's kind: "held", "limit", "turn" and so on.
[[nodiscard]] std::string_view wait_word(const QueueEntry& entry, ObstacleKind kind, bool never);

}  // namespace fairway::why
