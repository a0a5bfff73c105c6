// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "model/job.hpp"
#include "simulator/scenario.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// What association and QOS limits need to know of a job.
struct Claim {
    /// From `LimitBook::rules_for`; `no_index` if no limit concerns the job.
    Index rules = no_index;
    /// Indexed like `Cluster::tres`.
    std::span<const std::uint64_t> tres;
    /// Its time limit.
    Tick length = 0;
};

/// Association and QOS limits, and how much of each is in use.
class LimitBook {
public:
    /// `scenario` must outlive it.
    explicit LimitBook(const Scenario& scenario) : scenario_(scenario) {}

    /// Gathers the limits for jobs of this association, partition, QOS and user, by Slurm's
    /// precedence: the partition's QOS, the job's QOS, then the association and its ancestors.
    [[nodiscard]] Index rules_for(const Job& job);

    /// The least MaxWall that applies, or `unlimited_time`.
    [[nodiscard]] Seconds max_wall(Index rules) const;

    /// Whether it could start on an idle cluster with no past usage.
    [[nodiscard]] bool ever_allows(const Claim& claim) const;

    [[nodiscard]] bool allows(const Claim& claim, Tick now) const {
        return claim.rules == no_index || within_caps(claim, now);
    }

    void start(const Claim& claim, Tick start) { count(claim, start, 1); }
    void end(const Claim& claim, Tick start) { count(claim, start, -1); }

    /// Adds `seconds` of running to GrpTRESMins and GrpWall; `decayed` is what still counts.
    void charge(const Claim& claim, double seconds, double decayed);

    /// Multiplies past usage by `remaining`, except that of a QOS with NoDecay.
    void decay(double remaining);
    void reset();

    /// Whether waiting alone can lift a limit.
    [[nodiscard]] bool counts_past_usage() const { return counts_past_usage_; }

private:
    enum class Measure : std::uint8_t { per_job, running, running_seconds, used_seconds };
    enum class Scope : std::uint8_t { group, user, account };

    /// One limit, on a TRES or, with `no_index`, on jobs.
    struct Cap {
        Measure measure;
        Scope scope;
        Index tres;
        double most;
        Index counter = no_index;
        /// If not, a limit of higher precedence replaces it, but the job still counts towards it.
        bool binds = true;
    };
    struct Rules {
        std::vector<Cap> caps;
        Seconds max_wall = unlimited_time;
        double usage_factor = 1;
    };
    struct Counter {
        /// Over running jobs: the amount, and the amount times the tick of their limit.
        double amount = 0;
        double amount_until = 0;
        std::uint32_t jobs = 0;
        double used = 0;
        bool decays = true;
    };
    /// Whether it is a QOS, its position, and the user or account within it.
    using Owner = std::tuple<bool, Index, std::string>;

    [[nodiscard]] std::vector<Cap> caps_in(const Limits& limits) const;
    void add_qos_caps(const Job& job, Rules& rules);
    void add_association_caps(const Job& job, Rules& rules);
    void add_cap(Cap cap, const Owner& owner, std::size_t overriding, Rules& rules);
    [[nodiscard]] bool within(const Cap& cap, const Counter& counter, const Claim& claim,
                              Tick now) const;
    [[nodiscard]] bool within_caps(const Claim& claim, Tick now) const;
    [[nodiscard]] double amount_of(const Cap& cap, const Claim& claim) const;
    void count(const Claim& claim, Tick start, int sign);

    const Scenario& scenario_;
    std::vector<Rules> rules_;
    std::map<std::tuple<Index, Index, Index>, Index> rules_by_job_;
    std::vector<Counter> counters_;
    std::map<std::tuple<Owner, Measure, Scope, Index>, Index> counters_by_cap_;
    bool counts_past_usage_ = false;
};

}  // namespace fairway::simulator
