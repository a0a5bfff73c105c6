// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/metrics/policies.hpp"

#include <map>

#include "analysis/policy_run.hpp"
#include "core/levels.hpp"
#include "core/standings.hpp"
#include "policies/htcondor/rank/pool.hpp"
#include "policies/maui/rank/saved_windows.hpp"
#include "policies/maui/rank/usage.hpp"

namespace fairway::metrics {
namespace {

void add_weights(const Cluster& cluster, Gauges& gauges) {
    const Weights& weights = cluster.settings.weights;
    const auto add = [&](const std::string& factor, double weight) {
        gauges.select({{"factor", factor}});
        gauges.add("weight", weight, "The PriorityWeight settings.");
    };
    add("age", weights.age);
    add("association", weights.association);
    add("fair_share", weights.fair_share);
    add("size", weights.size);
    add("partition", weights.partition);
    add("qos", weights.qos);
    for (std::size_t at = 0; at < weights.tres.size(); ++at) {
        if (weights.tres[at] != 0) add("tres/" + cluster.tres[at], weights.tres[at]);
    }
}

/// Under interleave, FairShare no longer tells what an association's jobs get.
void add_interleave(const Snapshot& snapshot, const Standings& standings, Gauges& gauges) {
    const PolicyRun run{snapshot, standings};
    std::map<Index, std::pair<double, double>> ranges;
    for (const JobRecord& record : snapshot.jobs) {
        const Job& job = record.job;
        if (job.state != JobState::eligible || job.association == no_index) continue;
        const double factor = fraction(run.score(record.view()).terms.fair_share,
                                       snapshot.cluster.settings.weights.fair_share);
        auto& [worst, best] = ranges.try_emplace(job.association, factor, factor).first->second;
        worst = std::min(worst, factor);
        best = std::max(best, factor);
    }
    for (const auto& [association, range] : ranges) {
        gauges.select(labels_of(snapshot.cluster.names[association]));
        gauges.add("interleave_best_factor", range.second,
                   "The fair-share factor of the association's first eligible job.");
        gauges.add("interleave_worst_factor", range.first,
                   "The fair-share factor of the association's last eligible job.");
    }
}

void add_htcondor(const Snapshot& snapshot, bool users, const PrivateData& hidden, Gauges& gauges) {
    const Cluster& cluster = snapshot.cluster;
    const htcondor::Config config = htcondor::parse_config(cluster.tables);
    std::vector<Job> jobs;
    jobs.reserve(snapshot.jobs.size());
    for (const JobRecord& record : snapshot.jobs) jobs.push_back(record.view());
    const htcondor::Pool pool = htcondor::survey(config, cluster, jobs);

    // Quotas are parts of the CPUs that are up, unless fairway.conf gives the pool's size.
    const bool sized = !hidden.nodes || config.pool_size;
    gauges.select({});
    if (sized) gauges.add("htcondor_pool_cpus", pool.size, "What the quotas divide.");
    if (hidden.hides_accounts()) return;
    for (std::size_t at = 0; at < pool.groups.size(); ++at) {
        const htcondor::GroupFigures& group = pool.groups[at];
        gauges.select({{"group", config.groups[at].name}});
        if (sized) gauges.add("htcondor_quota_cpus", group.quota, "The group's own quota.");
        if (!snapshot.has_jobs || !snapshot.whole_queue || hidden.jobs) continue;
        if (sized) {
            gauges.add("htcondor_allocation_cpus", group.allocation,
                       "As much of the group's demand as its quota and surplus cover.");
        }
        gauges.add("htcondor_in_use_cpus", group.in_use, "Held by the group's running jobs.");
        gauges.add("htcondor_demand_cpus", group.demand, "Of its running and eligible jobs.");
    }
    for (Index at = 0; users && snapshot.has_usage && at < cluster.tree.size(); ++at) {
        if (!cluster.tree[at].is_user) continue;
        const htcondor::Submitter user = htcondor::submitter_of(config, cluster, at);
        gauges.select(labels_of(cluster.names[at]));
        gauges.add("htcondor_real_priority", user.real_priority, "The CPUs held lately.");
        gauges.add("htcondor_effective_priority", user.effective_priority(),
                   "The real priority times the priority factor; lower is better.");
    }
}

void add_maui(const Snapshot& snapshot, bool users, const PrivateData& hidden, Gauges& gauges) {
    const maui::Rules rules = maui::parse_rules(snapshot.cluster.tables);
    for (const auto& component : maui::components) {
        gauges.select({{"component", std::string{component.name}}});
        gauges.add("maui_weight", rules.components[component.id].weight, "A component's weight.");
    }
    const bool has_windows = !snapshot.policy_state.empty() && !hidden.usage;
    gauges.select({{"part", "windows"}});
    gauges.add("source_complete", has_windows ? 1 : 0, {});

    maui::Windows charged{rules.windows};
    maui::Windows history{rules.windows};
    if (has_windows) charged.add(maui::parse_saved_windows(snapshot.policy_state));
    history.add(rules.history);
    const maui::UsedShares used{charged.sums(snapshot.taken), history.sums(snapshot.taken)};
    for (const maui::KindName& kind : maui::kinds) {
        if (hidden.hides(kind.id) || (kind.id == maui::Kind::user && !users)) continue;
        for (const maui::Credential& entry : rules.credentials[kind.id].entries()) {
            if (entry.target.percent == 0) continue;
            gauges.select({{"kind", std::string{kind.name}}, {"name", entry.name}});
            gauges.add("maui_target_ratio", entry.target.percent / 100,
                       "The part of all usage that is aimed at.");
            if (!has_windows || entry.name == maui::default_name) continue;
            gauges.add("maui_used_ratio", used.percent(kind.id, entry.name) / 100,
                       "The part of all usage in the windows.");
        }
    }
}

}  // namespace

void add_policy(const Snapshot& snapshot, const Standings& standings, bool users,
                const PrivateData& hidden, Gauges& gauges) {
    const Parameters& parameters = snapshot.cluster.settings.parameters;
    if (parameters.policy == "htcondor") return add_htcondor(snapshot, users, hidden, gauges);
    if (parameters.policy == "maui") return add_maui(snapshot, users, hidden, gauges);
    add_weights(snapshot.cluster, gauges);
    if (parameters.interleave && users && snapshot.whole_tree && snapshot.whole_queue &&
        !hidden.jobs && !hidden.hides_accounts()) {
        add_interleave(snapshot, standings, gauges);
    }
}

}  // namespace fairway::metrics
