// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "simulator/state/state.hpp"
#include "simulator/workload.hpp"

namespace fairway::simulator {

/// Slurm plans a job with no time limit as one that takes a year.
inline constexpr Seconds longest_planned = std::chrono::days{365};

/// Makes the schedulers' jobs from the rows of a trace.
class JobMaker {
public:
    /// All must outlive it. A job whose row has no run time runs to its limit, or for a year.
    JobMaker(const Trace& trace, const Scenario& scenario, const Workload& workload,
             SchedulerState& state);

    /// Null unless it comes from a snapshot.
    [[nodiscard]] const CarriedJob* carried(Index row) const {
        const Index at = trace_.jobs[row].carried;
        return at == no_index ? nullptr : &trace_.carried[at];
    }

    /// The job in the first partition that it names.
    [[nodiscard]] LiveJob first_of(Index row) { return make(row, workload_.jobs[row]); }

    /// Fills `places` with the job in each partition that can ever run it, with the controller's
    /// priority if it is carried. If there is none, returns why the first cannot.
    std::string_view apply(Index row, std::vector<Applicant>& places);

    /// From now on, a carried job that ran asks for what it asked for at first.
    void note_requeue(Index row) { requeued_.insert(row); }

    /// Puts a carried job that runs on its nodes.
    void resume(Index row);

    /// Takes what `Trace::unseen_load` says, for as long as a job could run on each node.
    void hold_unseen_load();

private:
    [[nodiscard]] LiveJob make(Index row, const Binding& binding);
    void set_times(LiveJob& live, Seconds limit) const;
    [[nodiscard]] std::string_view obstacle_to(const LiveJob& live) const;
    [[nodiscard]] bool is_shut_out(const LiveJob& live) const;
    /// Leaves out the nodes that the scenario lacks.
    [[nodiscard]] std::vector<Share> shares_of(std::span<const Holding> holdings) const;
    void find_het_jobs();

    const Trace& trace_;
    const Scenario& scenario_;
    const Cluster& cluster_;
    const Workload& workload_;
    SchedulerState& state_;
    /// Positions in `Scenario::nodes`; empty unless the trace continues a snapshot.
    std::unordered_map<std::string_view, Index> nodes_;
    std::deque<std::vector<std::uint64_t>> odd_tres_;
    std::unordered_set<Index> requeued_;
    /// By row, the first row of its heterogeneous job and how many components that has.
    std::unordered_map<Index, std::pair<Index, std::uint32_t>> het_jobs_;
};

}  // namespace fairway::simulator
