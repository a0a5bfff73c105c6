// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/job_record.hpp"
#include "rules/limits.hpp"

namespace fairway::why {

/// Of two obstacles that will both pass, the one that is earlier here is named first.
enum class ObstacleKind : std::uint8_t {
    held,
    dependency,
    preempted,
    begin_time,
    /// The job's own reservation.
    reservation,
    array_throttle,
    partition,
    limit,
    no_node_fits,
    node_state,
    /// Somebody else's reservation, or maintenance.
    window,
    licence,
    /// Slurm gives a reason that could not be checked.
    unknown,
    resources,
    priority,
    /// Nothing that was checked holds the job.
    none,
};

/// What `scontrol update` or `scontrol release` can do to a pending job. What is unset stays.
struct JobChange {
    std::optional<Seconds> time_limit;
    std::optional<std::uint32_t> cpus;
    std::optional<std::uint32_t> nodes;
    std::optional<std::uint64_t> memory_per_node_mb;
    /// Of its only GRES, counted as the job counts it: for each node, or in all.
    std::optional<std::uint64_t> gres_count;
    std::optional<std::uint32_t> array_throttle;
    /// The dependencies that remain, as sbatch takes them.
    std::optional<std::string> dependency;
    Index partition = no_index;
    Index qos = no_index;
    /// Another of the same user's.
    Index association = no_index;
    bool release = false;
    bool begin_now = false;
    bool drop_required_nodes = false;
    bool drop_reservation = false;
};

/// Something that was checked, and found to keep a pending job from starting.
struct Obstacle {
    ObstacleKind kind = ObstacleKind::none;
    /// Waiting cannot remove it: the job, a limit or the cluster's configuration must change.
    bool never = false;
    /// A clause with the figures, in which "it" is the job: "it needs node c1, which is drained".
    std::string text;
    /// Whole sentences that add to it.
    std::vector<std::string> details;
    /// The job that has it, which is another one after following a dependency.
    const JobRecord* job = nullptr;
    /// `no_index` if it holds wherever the job goes.
    Index partition = no_index;

    std::optional<Breach> limit;
    /// The partition's setting that stops it, such as "MaxTime".
    std::string_view setting;
    std::vector<std::string> nodes;
    std::string reservation;
    std::string licence;
    /// What is short, such as "cpu", "mem" or "gres/gpu".
    std::string resource;
    /// Those that hold what it needs, that go before it, or that it depends on.
    std::vector<const JobRecord*> jobs;
    /// By their names in JSON, which are literals. Times are in seconds, and dates since 1970.
    std::vector<std::pair<std::string_view, double>> figures;
    /// What may get the job past it. Each is checked before it becomes a `Suggestion`.
    std::vector<JobChange> changes;
};

struct Suggestion {
    /// A sentence.
    std::string text;
    /// Such as {"scontrol", "update", "JobId=12", "TimeLimit=4:50:00"}; empty if there is none.
    std::vector<std::string> command;
};

/// For JSON: "held", "no_node_fits" and so on.
[[nodiscard]] std::string_view name_of(ObstacleKind kind);

/// What follows a job's name in a sentence: "is held back by a limit: QOS short has…".
[[nodiscard]] std::string predicate_of(const Obstacle& obstacle);

/// Without figures, so that jobs with one cause get the same words: "GrpTRES cpu of account lab".
[[nodiscard]] std::string heading_of(const Cluster& cluster, const Obstacle& obstacle);

}  // namespace fairway::why
