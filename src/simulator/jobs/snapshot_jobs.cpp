// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/jobs/snapshot_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "rules/dependencies.hpp"
#include "rules/nodes/demand.hpp"
#include "simulator/jobs/holdings.hpp"
#include "simulator/timers.hpp"

namespace fairway::simulator {
namespace {

/// Adds to one of a trace's tables what it does not have yet.
template <typename Value, typename Map = std::map<Value, Index>>
class Interner {
public:
    explicit Interner(std::vector<Value>& table) : table_(table) {
        for (Index at = 0; at < table.size(); ++at) known_.try_emplace(table[at], at);
    }

    Index operator()(const Value& value) {
        // Jobs that are alike tend to follow each other.
        if (last_ != no_index && table_[last_] == value) return last_;
        const auto [entry, is_new] = known_.try_emplace(value, static_cast<Index>(table_.size()));
        if (is_new) table_.push_back(value);
        return last_ = entry->second;
    }

private:
    std::vector<Value>& table_;
    Map known_;
    Index last_ = no_index;
};

Resources resources_of(const Cluster& cluster, const JobRecord& record) {
    const Job& job = record.job;
    const auto cpus = static_cast<std::uint32_t>(amount_in(record.tres, tres_index::cpu));
    Resources resources{
        .cpus = std::max(cpus > 0 ? cpus : job.cpus, 1U),
        .nodes = !record.pending() || job.nodes_requested || job.nodes > 1 ? job.nodes : 0,
        .memory_mb = std::max(job.memory_mb, amount_in(record.tres, tres_index::memory))};
    for (Index at = tres_index::billing + 1; at < record.tres.size(); ++at) {
        if (record.tres[at] == 0) continue;
        if (cluster.tres[at] == "gres/gpu") {
            resources.gpus = static_cast<std::uint32_t>(record.tres[at]);
        } else {
            resources.others[cluster.tres[at]] = record.tres[at];
        }
    }
    return resources;
}

/// The schedulers find out about MaxTime for themselves. Of a job with several partitions, the
/// reason may be about any one.
std::string refusal_of(const JobRecord& record) {
    if (record.job.partition == no_index) return "in a partition that cannot be seen";
    const bool is_refused = kind_of_reason(record.reason) == WaitKind::request &&
                            record.placements.size() < 2 && record.reason != "PartitionTimeLimit";
    const bool is_given_up = record.reason == "DependencyNeverSatisfied" &&
                             record.dependency.find("(failed)") == std::string::npos;
    return is_refused || is_given_up ? "pending with the reason " + record.reason : "";
}

/// Those that Slurm left out of a long list are taken to follow the last that it gave.
std::vector<std::uint32_t> task_numbers(const JobRecord& record) {
    const std::uint32_t count = task_count(record);
    std::vector<std::uint32_t> tasks;
    for (const TaskRange& range : task_ranges(record)) {
        for (std::uint64_t task = range.first; task <= range.last && tasks.size() < count;
             task += range.step) {
            tasks.push_back(static_cast<std::uint32_t>(task));
        }
    }
    while (tasks.size() < count) tasks.push_back(tasks.empty() ? 0 : tasks.back() + 1);
    return tasks;
}

/// What a job that runs is taken to ask for once it is requeued.
Requirements asked_at_first(const JobRecord& record, Requirements needs) {
    needs.required_nodes = record.required_nodes;
    needs.excluded_nodes = record.excluded_nodes;
    JobShape& shape = needs.shape.emplace(record.shape.value_or(JobShape{}));
    // The controller no longer shows the most nodes, and -N is seldom a range.
    if (shape.min_nodes > 1) shape.max_nodes = shape.min_nodes;
    needs.exclusive = shape.sharing == Sharing::exclusive;
    return needs;
}

class RowMaker {
public:
    RowMaker(const Snapshot& snapshot, std::span<const JobRecord> extra, Trace& trace)
        : snapshot_(snapshot),
          trace_(trace),
          names_(trace.names),
          resources_(trace.resources),
          requirements_(trace.requirements) {
        records_.reserve(snapshot.jobs.size() + extra.size());
        for (const JobRecord& record : snapshot.jobs) survey(record);
        for (const JobRecord& record : extra) survey(record);
    }

    /// The arrays whose tasks a dependency tells apart.
    [[nodiscard]] bool is_told_apart(const JobRecord& record) const {
        return told_apart_.contains(record.array_id);
    }

    /// In the order of submission. `splits` says whether a record gets a row for each task.
    std::vector<TraceJob> rows(auto splits) {
        trace_.resumed_at = snapshot_.taken;
        trace_.carried.resize(records_.size());
        std::vector<TraceJob> rows;
        rows.reserve(records_.size());
        for (const Index at : submission_order()) {
            const JobRecord& record = *records_[at];
            TraceJob row = row_of(at);
            if (task_count(record) == 1 || !splits(record)) {
                trace_.carried[at].tasks = task_count(record);
                row.id = job_label(record);
                rows.push_back(std::move(row));
                continue;
            }
            for (const std::uint32_t task : task_numbers(record)) {
                row.id = fmt::format("{}_{}", record.array_id, task);
                rows.push_back(row);
            }
        }
        add_holdings();
        return rows;
    }

private:
    void survey(const JobRecord& record) {
        records_.push_back(&record);
        if (record.dependency.empty()) return;
        for (const Dependency& term : parse_dependencies(record.dependency)) {
            const bool corresponds = term.type == DependencyType::after_corresponding;
            if (term.type == DependencyType::singleton)
                singletons_.emplace(record.user, record.name);
            if (corresponds) told_apart_.insert(record.array_id);
            if (term.job && (corresponds || term.job->task)) told_apart_.insert(term.job->id);
        }
    }

    [[nodiscard]] std::vector<Index> submission_order() const {
        std::vector<std::tuple<Time, std::uint64_t, Index>> keys;
        keys.reserve(records_.size());
        for (const JobRecord* record : records_)
            keys.emplace_back(submit_time(*record), queue_number(*record), keys.size());
        if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);
        std::vector<Index> order;
        order.reserve(keys.size());
        for (const auto& key : keys) order.push_back(std::get<Index>(key));
        return order;
    }

    [[nodiscard]] Time not_too_early(Time time) const {
        return std::max(time, snapshot_.taken - longest_run_time);
    }

    [[nodiscard]] Time submit_time(const JobRecord& record) const {
        const Time submit = record.job.submit;
        return submit == no_time ? snapshot_.taken
                                 : not_too_early(std::min(submit, snapshot_.taken));
    }

    TraceJob row_of(Index at) {
        const JobRecord& record = *records_[at];
        const Job& job = record.job;
        const Cluster& cluster = snapshot_.cluster;
        CarriedJob& carried = trace_.carried[at];
        carried = {.record = at, .id = job.id, .priority = record.priority, .site = job.site};
        const auto group = cluster.groups.find(job.group_id);
        TraceJob row{.user = names_(record.user),
                     .account = names_(record.account),
                     .group = group != cluster.groups.end() ? names_(group->second) : 0,
                     .partition = names_(std::string{partition_name(cluster, job.partition)}),
                     .qos = names_(std::string{qos_name(cluster, job.qos)}),
                     .resources = resources_(resources_of(cluster, record)),
                     .submit = submit_time(record),
                     .run_time = Seconds{-1},
                     .time_limit = job.time_limit,
                     .carried = at};
        row.eligible =
            job.eligible == no_time ? snapshot_.taken : std::max(job.eligible, row.submit);
        Requirements needs{.reservation = record.reservation,
                           .licences = record.licences,
                           .array_throttle = record.array_throttle,
                           .nice = job.nice};
        if (singletons_.contains({record.user, record.name})) needs.name = record.name;
        if (record.pending()) {
            describe_pending(record, row, carried, needs);
            choose_partitions(record, row, needs);
        } else {
            describe_running(record, carried);
            row.eligible = std::min(row.eligible, carried.start);
            needs.features = record.features;
            if (record.shape) carried.requeued_as = requirements_(asked_at_first(record, needs));
        }
        carried.requeues = record.requeues;
        row.requirements = requirements_(needs);
        return row;
    }

    void describe_pending(const JobRecord& record, const TraceJob& row, CarriedJob& carried,
                          Requirements& needs) const {
        needs.features = record.features;
        needs.required_nodes = record.required_nodes;
        needs.excluded_nodes = record.excluded_nodes;
        needs.dependency = record.dependency;
        needs.exclusive = record.shape && record.shape->sharing == Sharing::exclusive;
        needs.shape = record.shape;
        carried.fixed_priority = record.fixed_priority;
        carried.expedited = record.expedited;
        // A begin time years ahead is a common way to hold a job.
        carried.held = wait_kind(record, snapshot_.taken) == WaitKind::held ||
                       row.eligible > snapshot_.taken + longest_run_time;
        carried.refusal = refusal_of(record);
        carried.accrue = record.job.accrue;
        carried.deadline = record.deadline;
        carried.least_time = record.least_time;
    }

    void choose_partitions(const JobRecord& record, TraceJob& row, Requirements& needs) {
        if (record.placements.size() < 2) return;
        CarriedJob& carried = trace_.carried[row.carried];
        bool is_first = true;
        for (const Placement& place : record.placements) {
            if (place.partition == no_index || place.qos != record.job.qos) continue;
            const Index name = names_(snapshot_.cluster.partitions[place.partition].name);
            if (std::exchange(is_first, false)) {
                row.partition = name;
                carried.priority = place.priority;
            } else {
                needs.other_partitions.push_back(name);
                carried.other_priorities.push_back(place.priority);
            }
        }
    }

    void describe_running(const JobRecord& record, CarriedJob& carried) const {
        const Time now = snapshot_.taken;
        const Job& job = record.job;
        carried.start = job.start == no_time ? now : not_too_early(std::min(job.start, now));
        carried.end = record.end;
        if (record.end == no_time || job.time_limit >= unlimited_time) {
            carried.end =
                carried.start + (job.time_limit > Seconds{0} ? job.time_limit : unlimited_time);
        }
        if (carried.end <= now && !snapshot_.timers) {
            // slurmctld looks for jobs that are past their limit every 30 seconds.
            const Seconds over =
                span_setting(snapshot_, "OverTimeLimit", std::chrono::minutes{1}, {});
            carried.end = std::max(carried.end + over, now + Seconds{30});
        }
        carried.preemptable = record.preemptable;
        carried.suspended = record.suspended;
    }

    void add_holdings() {
        if (!snapshot_.nodes) return;
        std::vector<Index> node_names;
        for (const Node& node : *snapshot_.nodes) node_names.push_back(names_(node.name));
        const auto named = [&](std::vector<Holding> holdings) {
            for (Holding& holding : holdings) holding.node = node_names[holding.node];
            return holdings;
        };
        NodeLoad load = load_of(snapshot_);
        for (auto& [record, holdings] : load.jobs)
            trace_.carried[record].holdings = named(std::move(holdings));
        trace_.unseen_load = named(std::move(load.unseen));
    }

    const Snapshot& snapshot_;
    Trace& trace_;
    Interner<std::string, std::unordered_map<std::string, Index>> names_;
    Interner<Resources> resources_;
    Interner<Requirements> requirements_;
    std::vector<const JobRecord*> records_;
    /// By user and name.
    std::set<std::pair<std::string_view, std::string_view>> singletons_;
    std::set<std::uint32_t> told_apart_;
};

}  // namespace

std::vector<TraceJob> task_rows(const Snapshot& snapshot, Trace& trace) {
    return RowMaker{snapshot, {}, trace}.rows([](const JobRecord&) { return true; });
}

Trace queue_of(const Snapshot& snapshot, std::span<const JobRecord> extra) {
    Trace trace;
    RowMaker maker{snapshot, extra, trace};
    // Past this, a dependency on one task is one on all that remains of its array.
    std::uint32_t spare_rows = 100'000;
    trace.jobs = maker.rows([&](const JobRecord& record) {
        if (!maker.is_told_apart(record)) return false;
        if (task_count(record) <= spare_rows) {
            spare_rows -= task_count(record);
            return true;
        }
        trace.notes = {"Some arrays are too large to follow their dependencies task by task."};
        return false;
    });
    return trace;
}

}  // namespace fairway::simulator
