// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/job.hpp"
#include "model/resources/job_shape.hpp"

namespace fairway {

/// The weighted columns of `sprio`, as the controller last worked them out.
struct ReportedTerms {
    double age = 0;
    double association = 0;
    double fair_share = 0;
    double size = 0;
    double partition = 0;
    double qos = 0;
    /// Indexed like `Cluster::tres`, or empty.
    std::vector<double> tres;
};

/// Slurm's transport can change a term's last bit, which must not cost a whole point.
inline constexpr double term_tolerance = 1e-6;

/// A pending job stands in the queue once for each partition and QOS that it asked for.
struct Placement {
    Index partition = no_index;
    Index qos = no_index;
    std::uint32_t priority = 0;
    /// Empty if the controller gave none, as for held and dependent jobs.
    std::optional<ReportedTerms> terms;
};

enum class Hold : std::uint8_t { none, user, administrator };

/// How the last run of a requeued job ended.
enum class RunEnd : std::uint8_t { unknown, preempted, node_failure, requeued };

/// A job as a login node sees it.
struct JobRecord {
    /// Under its first partition and QOS. Its `tres` is left empty; `view()` has it.
    Job job;
    std::vector<std::uint64_t> tres;
    std::string name;
    std::string user;
    std::string account;
    std::uint32_t priority = 0;
    /// Slurm's word for why it waits, such as "Priority".
    std::string reason;
    /// The text that Slurm may give beside it, which can name nodes and reservations.
    std::string reason_text;
    /// `--time-min`, to which backfill may cut its time limit; 0 if it gave none.
    Seconds least_time{0};
    /// At least one for a pending job; none for a running one.
    std::vector<Placement> placements;
    /// 0 unless it belongs to an array.
    std::uint32_t array_id = 0;
    /// The tasks that this record stands for, as Slurm spells them: "7" or "8-100:2%5".
    std::string array_tasks;
    /// How many tasks of its array may run at once; 0 if any number may.
    std::uint32_t array_throttle = 0;
    /// The leader of its heterogeneous job; 0 if it belongs to none.
    std::uint32_t het_id = 0;
    std::uint32_t het_offset = 0;
    /// What it still waits for, such as "afterok:12(unfulfilled)".
    std::string dependency;
    /// The reservations that it asked for.
    std::string reservation;
    /// The licences that it asked for, as Slurm spells them: "matlab:2,ansys".
    std::string licences;
    /// Its `--constraint`.
    std::string features;
    /// Host lists such as "node[1-4,7]": where it runs, and where it must and must not run.
    std::string nodes;
    std::string required_nodes;
    std::string excluded_nodes;
    Hold hold = Hold::none;
    /// An administrator set the priority, and no policy changes it.
    bool fixed_priority = false;
    /// Requeued to the very front of the queue.
    bool expedited = false;
    /// When the backfill scheduler expects a pending job to start.
    Time expected_start = no_time;
    /// Unset if the source does not give it. A job that runs has it only if preemption could
    /// requeue it, and its numbers of nodes and CPUs may then be those that it was given.
    std::optional<JobShape> shape;
    Time deadline = no_time;
    /// How often it has been requeued.
    std::uint32_t restarts = 0;
    /// The controller forgets this when it requeues a job, so it comes from slurmdbd.
    RunEnd last_run = RunEnd::unknown;
    /// It is pending, and its last run is still being cleaned up.
    bool completing = false;
    /// It was requeued into a hold, by `scontrol requeuehold` or for its exit code.
    bool requeued_held = false;
    bool suspended = false;
    /// When a job that runs reaches its time limit, or the end of its grace time if preempted.
    Time end = no_time;
    /// From when a job that runs may be preempted; `no_time` if its PreemptMode is OFF.
    Time preemptable = no_time;
    /// False under `--no-requeue`, and for a job with no batch script.
    bool requeues = true;

    [[nodiscard]] bool pending() const { return job.state != JobState::running; }

    /// Valid while this record is.
    [[nodiscard]] Job view() const {
        Job result = job;
        result.tres = tres;
        return result;
    }

    [[nodiscard]] Job view(const Placement& placement) const {
        Job result = view();
        result.partition = placement.partition;
        result.qos = placement.qos;
        return result;
    }
};

}  // namespace fairway
