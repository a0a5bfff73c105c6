// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/plan/outset.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/pool_view.hpp"
#include "core/standings.hpp"
#include "engine/cycle.hpp"
#include "rules/defaults.hpp"
#include "rules/eligibility.hpp"
#include "rules/in_force.hpp"
#include "simulator/jobs/snapshot_jobs.hpp"
#include "simulator/scheduler_settings.hpp"

namespace fairway::simulator {
namespace {

/// The jobs are most of a snapshot, and the trace has them.
Snapshot site_without_jobs(const Snapshot& snapshot) {
    Snapshot site{.taken = snapshot.taken,
                  .cluster = snapshot.cluster,
                  .whole_tree = snapshot.whole_tree,
                  .implied = snapshot.implied,
                  .has_settings = snapshot.has_settings,
                  .whole_config = snapshot.whole_config,
                  .has_jobs = true,
                  .has_all_limits = snapshot.has_all_limits,
                  .has_preempt_modes = snapshot.has_preempt_modes,
                  .has_accounting = snapshot.has_accounting,
                  .whole_queue = snapshot.whole_queue,
                  .policy_state = snapshot.policy_state,
                  .plugin = snapshot.plugin,
                  .slurm_version = snapshot.slurm_version,
                  .config = snapshot.config,
                  .queue_rules = snapshot.queue_rules,
                  .association_use = snapshot.association_use,
                  .qos_use = snapshot.qos_use,
                  .nodes = snapshot.nodes,
                  .reservations = snapshot.reservations,
                  .licences = snapshot.licences,
                  .whole_reservations = snapshot.whole_reservations,
                  .timers = snapshot.timers};
    Weights& weights = site.cluster.settings.weights;
    weights = weights_in_force(weights, has_database(snapshot));
    return site;
}

/// What it would take to work out later priorities, as a noun; empty if nothing is missing.
std::string_view lack_for_priorities(const Snapshot& snapshot, const Traits& traits) {
    if (!snapshot.has_settings) return "the settings";
    if (!snapshot.has_tables) return "fairway.conf";
    const bool needs_tree =
        has_database(snapshot) &&
        (!traits.adds_factors || snapshot.cluster.settings.weights.fair_share > 0);
    if (needs_tree && !(snapshot.whole_tree && snapshot.has_shares && snapshot.has_usage &&
                        snapshot.has_accounting)) {
        return "everybody's shares and usage";
    }
    if (needs_tree && !shows_pools(snapshot)) return "the shares and usage in each pool";
    if (traits.reads_queue && !snapshot.whole_queue) return "the whole queue";
    return traits.keeps_usage && snapshot.policy_state.empty() ? "the policy's own usage" : "";
}

/// Ranks the queue as the controller last did, if extra jobs or offsets need that.
class PresentRanking {
public:
    PresentRanking(const Snapshot& snapshot, const Cluster& cluster, bool has_extra)
        : now_(snapshot.taken), ranker_(cluster), standings_(present_standings(snapshot)) {
        if (!has_extra && !traits().adds_factors) return;
        ranker_.restore(snapshot.policy_state);
        std::vector<Job> jobs;
        if (traits().reads_queue) jobs = jobs_to_rank(snapshot);
        pools_ = present_pools(snapshot);
        ranker_.rank({cluster, standings_, jobs, now_, pools_});
        const Settings& settings = cluster.settings;
        staleness_ = 2 + 2 * settings.weights.age * in_seconds(settings.period()) /
                             std::max(in_seconds(settings.max_age), 1.0);
    }

    [[nodiscard]] const Traits& traits() const { return ranker_.traits(); }

    [[nodiscard]] std::uint32_t priority(const Job& job) const {
        return ranker_.score(job, now_).priority;
    }

    /// What the controller's priority has that no factor explains, it keeps.
    void add_offset(const JobRecord& record, CarriedJob& carried) const {
        if (record.placements.empty() || !scheduler_considers(wait_kind(record, now_))) return;
        const Placement& place = record.placements.front();
        const double offset = place.priority - ranker_.score(record.view(place), now_).terms.sum();
        if (!(std::abs(offset) > staleness_) || place.priority <= lowest_priority) return;
        const double site = carried.site + std::ceil(offset);
        if (std::abs(site) < std::numeric_limits<std::int32_t>::max()) {
            carried.site = static_cast<std::int32_t>(site);
        } else {
            carried.fixed_priority = true;
        }
    }

private:
    Time now_;
    Ranker ranker_;
    Standings standings_;
    std::vector<RatedPool> pools_;
    /// How far age may have moved a priority since the controller's last cycle.
    double staleness_ = 0;
};

/// Gives extra jobs a priority, and fixes all priorities where later ones cannot be worked out.
void set_priorities(const Snapshot& snapshot, Outset& outset) {
    Trace& trace = outset.trace;
    Snapshot& site = outset.scenario.site;
    const PresentRanking ranking{snapshot, site.cluster,
                                 trace.carried.size() > snapshot.jobs.size()};
    const std::string_view lack = lack_for_priorities(snapshot, ranking.traits());
    const bool is_fixed = runs_basic(snapshot) || !lack.empty();
    for (CarriedJob& carried : trace.carried) {
        if (!is_fixed && ranking.traits().adds_factors && carried.record < snapshot.jobs.size())
            ranking.add_offset(*outset.records[carried.record], carried);
        carried.fixed_priority |= is_fixed;
    }
    for (const TraceJob& row : trace.jobs) {
        CarriedJob& carried = trace.carried[row.carried];
        if (carried.record < snapshot.jobs.size()) continue;
        const auto priority_in = [&](Index name) {
            Job job = outset.records[carried.record]->view();
            job.partition = position_named(site.cluster.partitions, trace.names[name]);
            return runs_basic(snapshot) ? lowest_priority : ranking.priority(job);
        };
        carried.priority = priority_in(row.partition);
        std::ranges::transform(trace.requirements[row.requirements].other_partitions,
                               carried.other_priorities.begin(), priority_in);
    }
    if (!is_fixed) return;
    // Cycles must still charge budgets, which the cheapest policy does as well as any.
    site.cluster.settings.parameters = {};
    site.cluster.tables = {};
    site.cluster.pools.clear();
    if (!runs_basic(snapshot)) {
        outset.notes.push_back("Without " + std::string{lack} +
                               ", the plan keeps every priority as it is now.");
    }
}

bool has_several_qos(const JobRecord& record) {
    return std::ranges::any_of(record.placements,
                               [&](const Placement& place) { return place.qos != record.job.qos; });
}

void note_assumptions(const Snapshot& snapshot, std::span<const JobRecord> extra,
                      std::vector<std::string>& notes) {
    if (!snapshot.whole_queue) {
        notes.emplace_back(
            "PrivateData hides other people's jobs. The plan leaves out those that wait, and takes "
            "those that run to last as long as their nodes' partitions allow.");
    }
    if (!snapshot.reservations || !snapshot.whole_reservations)
        notes.emplace_back("The plan leaves out reservations that cannot be seen.");
    if (std::ranges::any_of(snapshot.jobs, has_several_qos) ||
        std::ranges::any_of(extra, has_several_qos)) {
        notes.emplace_back("The plan takes a job that names several QOS under its first only.");
    }
    const auto is_suspended = [](const JobRecord& record) { return record.suspended; };
    if (std::ranges::any_of(snapshot.jobs, is_suspended))
        notes.emplace_back("A suspended job may have more time left than the plan gives it.");
}

}  // namespace

Outset outset_of(const Snapshot& snapshot, const PlanRequest& request) {
    Outset outset{.scenario = scenario_of(site_without_jobs(snapshot), scheduler_of(snapshot)),
                  .trace = queue_of(snapshot, request.extra)};
    outset.scenario.scheduler.enforcement = enforcement_in_force(snapshot);
    outset.notes = std::move(outset.trace.notes);
    outset.records.reserve(outset.trace.carried.size());
    for (const JobRecord& record : snapshot.jobs) outset.records.push_back(&record);
    for (const JobRecord& record : request.extra) outset.records.push_back(&record);
    note_assumptions(snapshot, request.extra, outset.notes);
    set_priorities(snapshot, outset);
    return outset;
}

}  // namespace fairway::simulator
