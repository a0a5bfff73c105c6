// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/usage_book.hpp"
#include "model/snapshot.hpp"
#include "rules/job_limits.hpp"

namespace fairway {

/// With `safe`, a job starts only if it can run to its time limit within GrpTRESMins and GrpWall.
enum class Enforcement : std::uint8_t { none, limits, safe };

/// From the value of AccountingStorageEnforce.
[[nodiscard]] Enforcement enforcement_of(std::string_view setting);

/// A job as limits see it. `LimitBook::request_of` makes one.
struct LimitRequest {
    /// Null if no limit concerns the job.
    const JobLimits* limits = nullptr;
    std::span<const std::uint64_t> tres;
    /// Its own, or the one that Slurm would give it.
    Seconds time_limit{0};
    /// If not 0, backfill cuts the time limit down to this to fit a limit on TRES-minutes.
    Seconds least_time{0};
    /// It may go on nodes that count against its limits already, where Slurm prefers to put it.
    bool shares_nodes = false;
};

/// A limit that stops a job. Times are in minutes, and memory is in MB.
struct Breach {
    LimitOwner owner;
    const LimitKind* kind = nullptr;
    /// `no_index` for a limit on jobs or on time.
    Index tres = no_index;
    /// The limit in force, after LimitFactor or Relative.
    double limit = 0;
    /// Past usage.
    double spent = 0;
    /// What other jobs hold, or have yet to use.
    double held = 0;
    double asked = 0;
    /// It would stop the job even with nothing spent or held.
    bool permanent = false;
    /// What is spent would stop the job even with nothing held.
    bool exhausted = false;
};

/// Whether past usage counts against it: GrpWall and GrpTRESMins.
[[nodiscard]] bool is_budget(const LimitKind& kind);

/// The limits of associations and QOS, and what counts against each.
class LimitBook {
public:
    using Usages = std::map<Index, LimitUsage>;

    /// The usages are those at `now`. All three must outlive the book.
    LimitBook(const Cluster& cluster, const Usages& association_use, const Usages& qos_use,
              Enforcement enforcement, Time now);

    /// As things stood when `snapshot`, which must outlive the book, was taken.
    LimitBook(const Snapshot& snapshot, Enforcement enforcement);

    /// `user` and `account` must outlive the book, and the book and `job.tres` the request.
    [[nodiscard]] LimitRequest request_of(const Job& job, std::string_view user,
                                          std::string_view account);

    /// The limits that keep the job out of `stage`, in slurmctld's order. `parts` are the other
    /// parts of a heterogeneous job, each of which counts as a job that starts with it.
    [[nodiscard]] std::vector<Breach> breaches(const LimitRequest& request, LimitStage stage,
                                               Time now,
                                               std::span<const LimitRequest> parts = {}) const;

    /// Whether there are none, for the simulator's inner loop.
    [[nodiscard]] bool allows(const LimitRequest& request, LimitStage stage, Time now) const {
        return request.limits == nullptr || first_exceeded(request, stage, now) == nullptr;
    }

    /// Whether it could be submitted and started with nothing spent or held.
    [[nodiscard]] bool ever_allows(const LimitRequest& request) const;

    /// A job enters or leaves a stage. One that runs is counted `until` the end of its time limit.
    void enter(const LimitRequest& request, LimitStage stage, Time until = no_time, int jobs = 1);
    void leave(const LimitRequest& request, LimitStage stage, Time until = no_time);

    /// These two keep what has been spent of GrpTRESMins and GrpWall.
    void decay(const CycleSpan& span);
    void charge(const LimitRequest& request, RunTime time);

private:
    /// What counts against one limit, in seconds where that is a time.
    struct Counter {
        /// Summed over its jobs: the amount, and the amount times the seconds from `origin_` to the
        /// end of the time limit.
        double amount = 0;
        double amount_until = 0;
        int jobs = 0;
        double spent = 0;
        bool decays = true;
    };

    /// A job against one limit, in the counter's units.
    struct Weighed {
        double spent = 0;
        double held = 0;
        double asked = 0;
        bool exceeds = false;
    };

    [[nodiscard]] Index counter_for(const Bound& bound, const Job& job, std::string_view member);
    [[nodiscard]] const Bound* first_exceeded(const LimitRequest& request, LimitStage stage,
                                              Time now) const;
    [[nodiscard]] Weighed weigh(const Bound& bound, const Counter& counter,
                                const LimitRequest& request, Time now) const;
    void add_to(Counter& counter, const Bound& bound, const LimitRequest& request, Time until,
                int jobs) const;
    void count(const Bound& bound, const LimitRequest& request, Time until, int jobs);

    const Cluster& cluster_;
    const Usages& association_use_;
    const Usages& qos_use_;
    Enforcement enforcement_;
    Time origin_;
    /// By association, partition, QOS, user and account.
    std::map<std::tuple<Index, Index, Index, std::string_view, std::string_view>, JobLimits>
        limits_;
    /// The first stays empty, for the limits on a single job.
    std::vector<Counter> counters_{1};
    /// By kind, TRES, owner, and the user or account within a QOS.
    std::map<std::tuple<const LimitKind*, Index, bool, Index, std::string_view>, Index> counter_at_;
};

}  // namespace fairway
