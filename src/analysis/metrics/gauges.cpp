// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/metrics/gauges.hpp"

#include <algorithm>
#include <map>

#include "analysis/budget/gauges.hpp"
#include "analysis/metrics/pools.hpp"
#include "core/standings.hpp"
#include "report/policy_report.hpp"

namespace fairway::metrics {
namespace {

const char* algorithm_label(Algorithm algorithm) {
    if (algorithm == Algorithm::fair_tree) return "fair_tree";
    return algorithm == Algorithm::classic ? "classic" : "depth_oblivious";
}

void add_source(const Snapshot& snapshot, const PrivateData& hidden, Gauges& gauges) {
    const Settings& settings = snapshot.cluster.settings;
    const bool knows_policy = snapshot.knows("PriorityParameters");
    const bool knows_algorithm = snapshot.knows("PriorityFlags") || snapshot.reported;
    const char* const interleave = settings.parameters.interleave ? "true" : "false";
    gauges.select({{"plugin", snapshot.plugin},
                   {"slurm_version", snapshot.slurm_version},
                   {"policy", knows_policy ? settings.parameters.policy : ""},
                   {"algorithm", knows_algorithm ? algorithm_label(settings.flags.algorithm) : ""},
                   {"interleave", knows_policy ? interleave : ""}});
    gauges.add("info", 1, "What ranks the jobs.");
    const bool hides_tree = hidden.hides_accounts() || hidden.hides_users();
    for (const auto& [part, seen] :
         {std::pair{"tree", snapshot.whole_tree && snapshot.has_usage && !hides_tree},
          {"queue", snapshot.has_jobs && snapshot.whole_queue && !hidden.jobs},
          {"settings", snapshot.has_settings && snapshot.whole_config && snapshot.has_tables &&
                           snapshot.has_pool_shares}}) {
        gauges.select({{"part", part}});
        gauges.add("source_complete", seen ? 1 : 0, "Whether all of this part could be seen.");
    }
    gauges.select({});
    if (snapshot.taken != no_time) {
        gauges.add("source_timestamp_seconds", static_cast<double>(to_epoch(snapshot.taken)),
                   "When the cluster was read.");
    }
    if (!snapshot.knows("PriorityDecayHalfLife")) return;
    gauges.add("half_life_seconds", in_seconds(settings.half_life),
               "PriorityDecayHalfLife; 0 if usage never decays.");
}

void add_association(const Snapshot& snapshot, const Standing& row, Index at, Gauges& gauges) {
    const Association& association = snapshot.cluster.tree[at];
    const bool fair_tree = snapshot.cluster.settings.flags.algorithm == Algorithm::fair_tree;
    gauges.select(labels_of(snapshot.cluster.names[at]));
    if (snapshot.has_usage) {
        gauges.add("usage_billing_seconds", association.usage, "RawUsage, which decays.");
    }
    if (at == 0) return;
    if (snapshot.has_shares && !association.uses_parent()) {
        gauges.add("shares", association.shares, "RawShares; none for Fairshare=parent.");
    }
    gauges.add("shares_ratio", row.norm_shares, "NormShares.");
    if (!snapshot.has_usage && !snapshot.reported) return;
    gauges.add("usage_ratio", row.norm_usage, "NormUsage: the part of the cluster's usage.");
    gauges.add("effective_usage", row.effective_usage, "EffectvUsage.");
    if (fair_tree && !association.uses_parent()) {
        gauges.add("level_fair_share", row.level_fs, "LevelFS; infinite with no usage.");
    }
    if (association.is_user || !fair_tree) gauges.add("fair_share", row.fair_share, "FairShare.");
}

struct JobCounts {
    double running = 0;
    double eligible = 0;
    double blocked = 0;
    BillingRate billing = 0;
    Seconds longest_wait{0};
    std::uint32_t best_priority = 0;

    void admit(const JobRecord& record, Time now) {
        const Job& job = record.job;
        if (!record.pending()) {
            ++running;
            billing += job.billing;
        } else if (job.state == JobState::blocked) {
            blocked += job.tasks;
        } else {
            eligible += job.tasks;
            if (job.eligible != no_time) longest_wait = std::max(longest_wait, now - job.eligible);
            best_priority = std::max(best_priority, record.priority);
        }
    }
};

void add_jobs(const Snapshot& snapshot, bool accounts, bool users, Gauges& gauges) {
    std::map<std::pair<std::string, std::string>, JobCounts> workloads;
    std::map<std::string, double> reasons;
    for (const JobRecord& record : snapshot.jobs) {
        workloads[{accounts ? record.account : "", users ? record.user : ""}].admit(record,
                                                                                    snapshot.taken);
        if (record.pending()) reasons[record.reason] += record.job.tasks;
    }
    for (const auto& [owner, work] : workloads) {
        gauges.select({{"account", owner.first}, {"user", owner.second}});
        gauges.add("running_jobs", work.running, "Running and suspended jobs.");
        gauges.add("billing_rate", work.billing, "Usage that running jobs add each second.");
        gauges.add("eligible_jobs", work.eligible, "Pending jobs that wait only for their turn.");
        gauges.add("blocked_jobs", work.blocked, "Pending jobs that something else holds back.");
        if (work.eligible == 0) continue;
        gauges.add("longest_wait_seconds", in_seconds(work.longest_wait),
                   "How long the oldest eligible job has been eligible.");
        gauges.add("best_priority", work.best_priority, "The highest priority of an eligible job.");
    }
    for (const auto& [reason, count] : reasons) {
        gauges.select({{"reason", reason}});
        gauges.add("pending_jobs", count, "Pending jobs, by Slurm's reason.");
    }
}

}  // namespace

Gauges gather(const Snapshot& snapshot, bool users, const PrivateData& hidden) {
    Gauges gauges{.hidden = hidden, .names_users = users && !hidden.hides_users()};
    add_source(snapshot, hidden, gauges);
    const Standings standings = completed_standings(snapshot);
    const ShareTree& tree = snapshot.cluster.tree;

    for (Index at = 0; at < tree.size() && !hidden.hides_accounts(); ++at) {
        if (!is_listed(snapshot, at) || (tree[at].is_user && !gauges.names_users)) continue;
        add_association(snapshot, standings.rows[at], at, gauges);
    }
    add_pools(snapshot, gauges);
    // Under PrivateData=usage alone, squeue still shows everybody whose jobs these are.
    if (!hidden.jobs) add_jobs(snapshot, !hidden.accounts, users && !hidden.users, gauges);
    budget::measure_budgets(snapshot, gauges);
    if (snapshot.has_settings && snapshot.has_tables) {
        report_of(snapshot.cluster.settings).measure(snapshot, gauges);
    }
    return gauges;
}

}  // namespace fairway::metrics
