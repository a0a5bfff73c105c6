// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/factors.hpp"
#include "core/job_context.hpp"
#include "model/cluster.hpp"
#include "model/job.hpp"
#include "model/standing.hpp"

namespace fairway {

struct Score {
    /// From `lowest_priority` to `highest_priority`.
    std::uint32_t priority = lowest_priority;
    /// Filled by the policies that have `Traits::adds_factors`.
    Terms terms;
};

/// Slurm's own factors, and two kinds of what else a policy may add.
enum class TermKind : std::uint8_t {
    other,
    /// It only moves a policy's figure into Slurm's range of priorities.
    offset,
    age,
    association,
    fair_share,
    size,
    partition,
    qos,
    tres,
};

/// One named part of a priority.
struct Term {
    /// Lower case, such as "fair share" or "tres gres/gpu".
    std::string name;
    double weight = 1;
    double factor = 0;
    /// What it adds to the policy's own figure.
    double points = 0;
    /// Why the factor is what it is, as a clause for a user.
    std::string cause;
    TermKind kind = TermKind::other;
};

struct Explanation {
    std::uint32_t priority = lowest_priority;
    /// The sum of the terms' points, before it is fitted into a Slurm priority.
    double figure = 0;
    std::vector<Term> terms;
    /// Whatever else decides the job's place, as sentences.
    std::vector<std::string> notes;
};

/// The outcome of one cycle. It never changes and refers to nothing outside itself, so that
/// any number of threads can read it while the next one is made.
class Ranking {
public:
    virtual ~Ranking() = default;

    /// The priority of a job that was ranked, or the place of one that came since. It runs under
    /// slurmctld's job lock for every job, so it must take constant time and allocate nothing.
    [[nodiscard]] virtual Score score(const Job& job, const JobContext& context,
                                      Time now) const = 0;

    /// The priority of a job that has the score `own`, under another partition or QOS.
    [[nodiscard]] virtual std::uint32_t rescore(const Score& /*own*/, const Job& job,
                                                const JobContext& context, Time now) const {
        return score(job, context, now).priority;
    }

    /// The same priority as `score`'s, taken apart. `cluster` is the one that was ranked.
    [[nodiscard]] virtual Explanation explain(const Cluster& cluster, const Job& job,
                                              const JobContext& context, Time now) const = 0;
};

/// What a policy needs of its host.
struct Traits {
    /// A priority is the sum of Slurm's factors, so sprio's columns explain it.
    bool adds_factors = false;
    /// `rank` needs the jobs, and all of `Cluster`. Otherwise it may read the settings alone.
    bool reads_queue = false;
    /// Ranks go stale when a job is submitted or ends, and should be redone within seconds.
    bool follows_queue = false;
    /// `charge` must be told of all running time.
    bool keeps_usage = false;
    /// It needs `Cluster::groups`, the names of the jobs' Unix groups.
    bool reads_group_names = false;
};

struct RankInput {
    const Cluster& cluster;
    const Standings& standings;
    /// Pending and running jobs in any order, each once, under its first partition and QOS.
    /// Held jobs and priorities set by an administrator are `blocked`. With pools, a pending job
    /// comes once for each pool in which it waits, under its first partition there.
    std::span<const Job> jobs;
    Time now;
    /// Indexed like `cluster.pools`. `Ranker::rank` works them out if they are left out.
    std::span<const RatedPool> pools{};
};

/// A way to order jobs. One thread at a time may use a policy.
class Policy {
public:
    virtual ~Policy() = default;

    [[nodiscard]] virtual Traits traits() const = 0;

    [[nodiscard]] virtual std::shared_ptr<const Ranking> rank(const RankInput& input) const = 0;

    /// Records that `job` ran from `from` until `until`. Calls may come in any order of time.
    virtual void charge(const Cluster& /*cluster*/, const Job& /*job*/, Time /*from*/,
                        Time /*until*/) {}

    /// Takes back `fraction` of such a charge, as far as it still counts and never to below zero. A
    /// negative fraction undoes that.
    virtual void refund(const Cluster& /*cluster*/, const Job& /*job*/, Time /*from*/,
                        Time /*until*/, double /*fraction*/) {}

    /// What `charge` has gathered, in a versioned form; empty if there is nothing.
    [[nodiscard]] virtual std::string save() const { return {}; }

    /// Takes back what `save` gave, perhaps under other settings. Throws `InputError` and changes
    /// nothing if it cannot be read.
    virtual void restore(std::string_view /*saved*/) {}
};

struct PolicyKind {
    /// What `policy=` takes.
    std::string_view name;
    /// Stands for it in saved state, so it never changes and is never used again.
    std::uint8_t state_id = 0;
    std::unique_ptr<Policy> (*make)(const Cluster& cluster) = nullptr;
};

/// Every policy, the default one first. src/policies defines it.
[[nodiscard]] std::span<const PolicyKind> policy_kinds();
[[nodiscard]] PolicyNames policy_names();

/// Both throw `std::invalid_argument` if there is none such.
[[nodiscard]] const PolicyKind& policy_named(std::string_view name);
[[nodiscard]] const PolicyKind& policy_saved_as(std::uint8_t state_id);

/// The policy that `cluster.settings` choose, set up from those and `cluster.tables`.
/// Throws `InputError`, naming the line of fairway.conf.
[[nodiscard]] std::unique_ptr<Policy> make_policy(const Cluster& cluster);

}  // namespace fairway
