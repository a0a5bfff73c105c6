// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/trace.hpp"
#include "simulator/replay.hpp"

namespace fairway::simulator {

/// In seconds; all 0 for no jobs. The median and the percentile interpolate between jobs.
struct Waits {
    double mean = 0;
    double median = 0;
    double p95 = 0;
    double longest = 0;
};

/// Parts of the usage while users competed; see `Competition`.
struct Claim {
    double received = 0;
    double owed = 0;

    Claim& operator+=(const Claim& other) {
        received += other.received;
        owed += other.owed;
        return *this;
    }
};

/// The figures of some jobs that ran. Shares and utilisation are from 0 to 1.
struct Figures {
    std::string name;
    /// Those that started in the replay. The waits and the slowdown are of these.
    std::size_t jobs = 0;
    Waits waits;
    /// The mean of (wait + run) / run, with runs counted as 10 s or more, and at least 1.
    double bounded_slowdown = 0;
    /// Their CPU time over the cluster's, from the replay's begin to the last job's end.
    double utilisation = 0;
    /// Their part of all billed usage. Every job runs in the end, so no policy changes it.
    double share_received = 0;
    /// The same over the time in which several users (for accounts, several accounts) had jobs
    /// waiting. Empty if that never happened.
    std::optional<double> share_contested;
    /// Their part of the tree's shares, among those who ran jobs. Empty for a job size.
    std::optional<double> share_owed;
    /// Of an account or user, if users ever competed.
    std::optional<Claim> competed;
    /// The part of what they were owed in `competed` that they received, up to 1. Empty for a job
    /// size, and if there is only one user.
    std::optional<double> fairness;
    /// The jobs that were preempted or lost their node, and the work that this threw away.
    std::size_t interrupted = 0;
    double lost_cpu_seconds = 0;
};

/// The replay in equal steps of time.
struct Timeline {
    Seconds step{1};
    /// By step: the part of the CPUs in use, and the mean number of jobs that wait.
    std::vector<double> utilisation;
    std::vector<double> waiting;
    /// By account, as in `Summary::accounts`, and step: its part of the usage.
    std::vector<std::vector<double>> shares;
    /// The same for the part that it was owed, given who had jobs then.
    std::vector<std::vector<double>> owed;
    /// By step: the billed usage.
    std::vector<double> usage;
};

/// The jobs that ran in one pool. Their shares and fairness are of that pool's usage alone.
struct PoolFigures {
    /// Under the pool's name. Its shares are of all usage.
    Figures overall;
    /// Most usage first.
    std::vector<Figures> accounts;
};

struct Summary {
    Time begin = no_time;
    Time end = no_time;
    Figures overall;
    /// Most usage first.
    std::vector<Figures> accounts;
    std::vector<Figures> users;
    /// By CPUs, smallest first.
    std::vector<Figures> sizes;
    /// Indexed like the pools of the replay's cluster. With any, all figures of what was owed, and
    /// of fairness, are the pools' together, weighted by usage.
    std::vector<PoolFigures> pools;
    /// The waits that the trace itself records for the same jobs, if it does.
    std::optional<Waits> recorded;
    /// The waits at 0%, 1% ... 100% of the jobs.
    std::vector<double> percentiles;
    Timeline timeline;
    /// The part of all usage on which the fairness rests: that while users competed.
    std::optional<double> usage_competed;
    /// Differs between replays of one trace that skipped different jobs.
    std::uint32_t skipped_digest = 0;
};

/// The timeline has the shares of this many accounts at most.
inline constexpr std::size_t timeline_accounts = 8;

[[nodiscard]] Summary summarise(const Trace& trace, const Replay& replay);

}  // namespace fairway::simulator
