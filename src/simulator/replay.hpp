// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/trace.hpp"
#include "simulator/scenario.hpp"

namespace fairway::simulator {

/// What became of one job.
struct Outcome {
    /// When its dependencies and its array's throttle let it go, which need not be as recorded.
    Time eligible = no_time;
    /// From then until the start of its last run; negative if it never ran.
    Seconds wait{-1};
    /// From that start until its end, which preemption or a node's failure may have moved.
    Seconds elapsed{0};
    BillingRate billing = 0;
    /// A position in `Replay::cluster.tree`.
    Index association = no_index;
    /// More than it asked for, if it was given whole nodes.
    std::uint32_t cpus = 0;
    /// Where it last ran.
    Index partition = no_index;

    [[nodiscard]] bool ran() const { return wait >= Seconds{0}; }
    [[nodiscard]] Time start() const { return eligible + wait; }
    [[nodiscard]] Time end() const { return start() + elapsed; }
};

/// A run that preemption or a node's failure cut short.
struct Interruption {
    /// A position in `Trace::jobs`.
    Index job = 0;
    Time start = no_time;
    Time end = no_time;
    std::uint32_t cpus = 0;
    BillingRate billing = 0;
    /// Otherwise the job was cancelled, and its `Outcome` is about this same run.
    bool requeued = false;
};

/// A time within a run for which the job stood still, and held no CPUs.
struct Suspension {
    /// A position in `Trace::jobs`.
    Index job = 0;
    Time start = no_time;
    Time end = no_time;
};

struct Replay {
    /// With the trace's users added to the tree, and their usage at the last cycle.
    Cluster cluster;
    /// Indexed like `Trace::jobs`.
    std::vector<Outcome> jobs;
    std::vector<Interruption> interruptions;
    std::vector<Suspension> suspensions;
    /// The jobs that never ran.
    SkipCounts skipped;
    /// What had to be assumed, as sentences.
    std::vector<std::string> notes;
};

/// Told of each job that ends: its position in the trace, and the nodes that it ran on.
using EndObserver = std::function<void(Index job, std::span<const Index> nodes)>;

/// Runs `trace` on `scenario`, which must have a partition. The same arguments give the same
/// result. Throws `InputError` for a bad fairway.conf, and `std::runtime_error` if the cluster
/// would need more than `longest_replay`.
[[nodiscard]] Replay replay(const Trace& trace, Scenario scenario,
                            const EndObserver& observer = {});

}  // namespace fairway::simulator
