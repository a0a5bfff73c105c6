// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/jobs/job_maker.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/billing.hpp"
#include "rules/job_names.hpp"
#include "rules/partition_access.hpp"
#include "rules/time_limit.hpp"

namespace fairway::simulator {

JobMaker::JobMaker(const Trace& trace, const Scenario& scenario, const Workload& workload,
                   SchedulerState& state)
    : trace_(trace),
      scenario_(scenario),
      cluster_(scenario.site.cluster),
      workload_(workload),
      state_(state) {
    find_het_jobs();
    if (trace.resumed_at == no_time || !scenario.site.nodes) return;
    for (Index at = 0; at < scenario.nodes.size(); ++at)
        nodes_.emplace(scenario.described(at).name, at);
}

void JobMaker::find_het_jobs() {
    // Each run of one that was requeued has a submit time of its own.
    std::map<std::pair<std::uint32_t, Time>, std::vector<Index>> components;
    for (Index row = 0; row < trace_.jobs.size(); ++row) {
        const TraceJob& job = trace_.jobs[row];
        if (job.id.find('+') == std::string::npos) continue;
        if (const auto name = JobName::parse(job.id); name && name->het_offset)
            components[{name->id, job.submit}].push_back(row);
    }
    for (const auto& [name, rows] : components) {
        for (const Index row : rows)
            het_jobs_[row] = {rows.front(), static_cast<std::uint32_t>(rows.size())};
    }
}

LiveJob JobMaker::make(Index row, const Binding& binding) {
    const TraceJob& traced = trace_.jobs[row];
    const Request& request = workload_.requests[binding.request];
    const Index partition = request.shape.partition;
    LiveJob live{.job = {.id = row + 1,
                         .association = binding.association,
                         .partition = partition,
                         .qos = binding.qos,
                         .user_id = traced.user,
                         .group_id = traced.group,
                         .cpus = static_cast<std::uint32_t>(request.tres[tres_index::cpu]),
                         .nodes = request.shape.nodes,
                         .nodes_requested = request.nodes_requested,
                         .nice = trace_.requirements[traced.requirements].nice,
                         .time_limit = traced.time_limit,
                         .billing = billing_rate(cluster_, partition, binding.qos, request.tres),
                         .memory_mb = request.tres[tres_index::memory],
                         .tres = request.tres},
                 .row = row,
                 .request = binding.request};
    Job& job = live.job;
    const CarriedJob* const was = carried(row);
    if (was != nullptr) {
        job.site = was->site;
        live.listed = was->record;
        live.fixed_priority = was->fixed_priority;
        live.expedited = was->expedited;
        live.requeues = was->requeues;
        live.least_length = ticks(std::min(was->least_time, longest_planned));
        // Backfill cuts a job down as far as its --time-min.
        const Seconds most = cluster_.partitions[partition].max_time;
        if (was->least_time > Seconds{0} && !cluster_.qos[job.qos].lifts_max_time)
            job.time_limit = std::min(job.time_limit, std::max(most, was->least_time));
    }
    const AssociationName& name = cluster_.names[job.association];
    live.limited = state_.limits.request_of(job, name.user, name.account);
    if (was != nullptr) live.limited.least_time = was->least_time;
    job.time_limit = live.limited.time_limit;
    set_times(live, job.time_limit);
    if (const auto het = het_jobs_.empty() ? het_jobs_.end() : het_jobs_.find(row);
        het != het_jobs_.end()) {
        std::tie(live.het, live.het_size) = het->second;
    }
    return live;
}

void JobMaker::set_times(LiveJob& live, Seconds limit) const {
    const Seconds planned = std::min(limit, longest_planned);
    // The trace says how long the job ran, even where that was past its limit.
    Seconds run_time = trace_.jobs[live.row].run_time;
    live.runs_until_ended = run_time < Seconds{0};
    if (live.runs_until_ended)
        run_time = std::min(limit, longest_planned - Seconds{std::min(live.start, 0)});
    live.run_time = ticks(run_time);
    live.length = ticks(std::max({planned, run_time, Seconds{1}}));
}

bool JobMaker::is_shut_out(const LiveJob& live) const {
    const TraceJob& traced = trace_.jobs[live.row];
    const Requirements& needs = trace_.requirements[traced.requirements];
    const bool is_carried = traced.carried != no_index;
    // What a trace does not tell is not held against a job.
    const JobShape recorded{.min_nodes = live.job.nodes,
                            .max_nodes = live.job.nodes_requested ? live.job.nodes : 0};
    // An operator may exempt a job from the limits on size, and Slurm's reason shows if not.
    const JobShape* const asked =
        needs.shape && !needs.other_partitions.empty() ? &*needs.shape : nullptr;
    const PartitionUser user{.partition = live.job.partition,
                             .qos = traced.qos != 0 ? live.job.qos : no_index,
                             .association = traced.account != 0 ? live.job.association : no_index,
                             .account = trace_.names[traced.account],
                             .is_root = !is_carried || needs.other_partitions.empty() ||
                                        trace_.names[traced.user] == "root",
                             .has_reservation = !is_carried || !needs.reservation.empty(),
                             .shape = is_carried ? asked : &recorded};
    return !broken_rules(scenario_.site, user).empty();
}

std::string_view JobMaker::obstacle_to(const LiveJob& live) const {
    const Partition& partition = cluster_.partitions[live.job.partition];
    const std::string_view obstacle = workload_.requests[live.request].obstacle;
    if (!obstacle.empty()) return obstacle;
    if (partition.rules && is_shut_out(live)) return "shut out of its partition";
    if (!partition.up) return "partition not up";
    if (live.job.time_limit > partition.max_time && !cluster_.qos[live.job.qos].lifts_max_time)
        return "over the partition's MaxTime";
    return state_.limits.ever_allows(live.limited) ? "" : "stopped by a limit";
}

std::string_view JobMaker::apply(Index row, std::vector<Applicant>& places) {
    places.clear();
    const CarriedJob* const was = carried(row);
    std::string_view first_obstacle;
    std::size_t count = 0;
    const bool is_requeued =
        was != nullptr && was->requeued_as != no_index && requeued_.contains(row);
    for (const Binding* binding = is_requeued ? &workload_.requeued.at(row) : &workload_.jobs[row];
         binding != nullptr; binding = workload_.next_of(*binding), ++count) {
        places.push_back({make(row, *binding), 0});
        // Only under another configuration are some left out, and that has its own priorities.
        if (was != nullptr)
            places.back().priority = count == 0 ? was->priority : was->other_priorities[count - 1];
        const std::string_view obstacle = obstacle_to(places.back().live);
        if (count == 0) first_obstacle = obstacle;
        if (!obstacle.empty()) places.pop_back();
    }
    return places.empty() ? first_obstacle : std::string_view{};
}

std::vector<Share> JobMaker::shares_of(std::span<const Holding> holdings) const {
    std::vector<Share> shares;
    for (const Holding& holding : holdings) {
        const auto node = nodes_.find(trace_.names[holding.node]);
        if (node == nodes_.end()) continue;
        shares.push_back(
            {node->second,
             {.cpus = holding.cpus,
              .gpus = holding.gpus,
              .memory_mb = scenario_.scheduler.counts_memory ? holding.memory_mb : 0}});
    }
    return shares;
}

void JobMaker::resume(Index row) {
    const TraceJob& traced = trace_.jobs[row];
    const CarriedJob& was = *carried(row);
    const auto tick_of = [&](Time time) {
        return ticks(std::clamp(time - trace_.resumed_at, -longest_run_time, longest_run_time));
    };
    LiveJob live = first_of(row);
    // It has its nodes, even if they would not be given to it now.
    if (live.job.nodes == 0) {
        auto& tres = odd_tres_.emplace_back(live.job.tres.begin(), live.job.tres.end());
        tres[tres_index::node] = live.job.nodes = trace_.resources[traced.resources].nodes;
        live.limited.tres = live.job.tres = tres;
    }
    live.job.submit = traced.submit;
    live.job.eligible = traced.eligible;
    live.start = tick_of(was.start);
    set_times(live, was.end - was.start);
    live.run_time = std::max(live.run_time, -live.start);
    if (!live.runs_until_ended || !state_.timers.are_known)
        live.length = std::max(live.length, 1 - live.start);
    live.priority = was.priority;
    live.suspended = was.suspended;
    if (was.preemptable != no_time) live.preemptable = tick_of(was.preemptable);
    state_.limits.enter(live.limited, LimitStage::submitted);
    state_.resume(std::move(live), shares_of(was.holdings));
}

void JobMaker::hold_unseen_load() {
    const auto longest_in = [](const Partition& partition) {
        return std::min(bounded_or(partition.max_time,
                                   bounded_or(partition.default_time, std::chrono::days{1})),
                        longest_planned);
    };
    Seconds longest{1};
    for (const Partition& partition : cluster_.partitions)
        longest = std::max(longest, longest_in(partition));
    for (const Share& share : shares_of(trace_.unseen_load)) {
        Seconds until{0};
        for (const Index at : scenario_.described(share.node).partitions)
            until = std::max(until, longest_in(cluster_.partitions[at]));
        state_.hold({&share, 1}, ticks(bounded_or(until, longest)));
    }
    if (!scenario_.site.whole_queue) state_.hold_unseen_licences(ticks(longest));
}

}  // namespace fairway::simulator
