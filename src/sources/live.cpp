// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/live.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "config/parameters.hpp"
#include "config/policy_file.hpp"
#include "config/slurm_values.hpp"
#include "core/billing.hpp"
#include "core/factors.hpp"
#include "engine/policy.hpp"
#include "rules/capacity.hpp"
#include "rules/eligibility.hpp"
#include "rules/in_force.hpp"
#include "sources/controller.hpp"
#include "sources/host_names.hpp"
#include "sources/live_pools.hpp"

namespace fairway {
namespace {

constexpr double not_given = std::numeric_limits<double>::quiet_NaN();

/// Collects sshare's figures for the associations of a tree.
class ReportedFigures final : public ShareSink {
public:
    explicit ReportedFigures(const Cluster& cluster) {
        for (Index at = 0; at < cluster.names.size(); ++at) positions_[cluster.names[at].id] = at;
        standings_.rows.resize(cluster.tree.size(),
                               {not_given, not_given, not_given, not_given, not_given, not_given});
        for (const Association& row : cluster.tree) standings_.users += row.is_user ? 1 : 0;
    }

    void begin(const ShareHeading& /*heading*/) override {}
    void end() override {}

    void add(const ShareRow& row) override {
        const auto found = row.id ? positions_.find(*row.id) : positions_.end();
        if (found != positions_.end()) take(row, standings_.rows[found->second]);
    }

    /// The controller leaves what another algorithm worked out, or 0, in the figures it has not.
    [[nodiscard]] Standings finish(const Cluster& cluster) {
        const bool fair_tree = cluster.settings.flags.algorithm == Algorithm::fair_tree;
        for (Index at = 0; at < cluster.tree.size(); ++at) {
            Standing& row = standings_.rows[at];
            if (!fair_tree) row.level_fs = not_given;
            // No user has rank 0: one that was added since the last cycle has not been ranked.
            if (!fair_tree || !(row.fair_share > 0) || !cluster.tree[at].is_user) {
                row.fair_share = not_given;
            }
            row.job_factor = row.fair_share;
        }
        return std::move(standings_);
    }

private:
    static void take(const ShareRow& row, Standing& figures) {
        figures = {.norm_shares = row.norm_shares.value_or(not_given),
                   .norm_usage = row.norm_usage.value_or(not_given),
                   .effective_usage = row.effective_usage.value_or(not_given),
                   .level_fs = row.level_fs.value_or(not_given),
                   .fair_share = row.fair_share.value_or(not_given)};
    }

    std::unordered_map<std::uint32_t, Index> positions_;
    Standings standings_;
};

void read_tables(const std::string& slurm_conf, Snapshot& snapshot) {
    std::string trouble = "it is missing or empty on this host";
    const std::string path = policy_file_beside(slurm_conf);
    try {
        if (const auto text = slurm_conf.empty() ? std::nullopt : find_policy_text(path)) {
            snapshot.cluster.tables = parse_policy_file(*text, path);
            static_cast<void>(make_policy(snapshot.cluster));
            return;
        }
    } catch (const InputError& failure) {
        trouble = failure.what();
    }
    snapshot.cluster.tables = {};
    snapshot.has_tables = false;
    snapshot.unseen.push_back("The rules of policy=" + snapshot.cluster.settings.parameters.policy +
                              " are in fairway.conf, which cannot be used here (" + trouble + ").");
}

/// The controller accepted the text, so it names no TRES that the controller lacks.
std::vector<double> tres_weights(std::string_view text, std::vector<std::string> tres) {
    const std::size_t known = tres.size();
    std::vector<double> weights = parse_tres_weights(text, tres);
    if (!weights.empty()) weights.resize(known);
    return weights;
}

void complete_settings(const LiveReading& reading, Snapshot& snapshot) {
    Settings& settings = snapshot.cluster.settings;
    settings.weights.tres =
        tres_weights(snapshot.setting("PriorityWeightTRES"), snapshot.cluster.tres);
    const std::string_view parameters = snapshot.setting("PriorityParameters");
    if (parameters.empty()) return;
    StandIn stand_in = StandIn::unknown;
    if (reading.shows_fairway) {
        stand_in = *reading.shows_fairway ? StandIn::present : StandIn::absent;
    } else if (has_room_for_stand_in(snapshot)) {
        snapshot.unseen.emplace_back(
            "Slurm's commands cannot show whether slurmctld has loaded Fairway in the stock "
            "plugin's place. It is taken to have, so that PriorityParameters counts.");
    }
    if (runs_fairway(snapshot, stand_in)) {
        settings.parameters = parse_parameters(parameters, policy_names()).parameters;
        if (settings.parameters.policy != default_policy) read_tables(reading.slurm_conf, snapshot);
    } else if (has_room_for_stand_in(snapshot)) {
        snapshot.unseen.emplace_back(
            "slurmctld runs the stock plugin, which ignores PriorityParameters. If PluginDir is "
            "meant to put Fairway in its place, slurmctld has not loaded it: see its log.");
    }
}

/// scontrol shows the cluster's mode for a partition that has none of its own.
void complete_preemption(const LiveReading& reading, Snapshot& snapshot) {
    set_queue_rules(snapshot, reading.preempts_within);
    const PreemptMode usual =
        preempt_mode_of(snapshot.setting("PreemptMode")).value_or(PreemptMode::off);
    for (Partition& partition : snapshot.cluster.partitions) {
        if (partition.preempt_mode == usual) partition.preempt_mode.reset();
    }
    snapshot.has_preempt_modes = true;
}

bool have_a_node_in_common(const LivePartition& one, const LivePartition& other) {
    auto left = one.nodes.begin();
    auto right = other.nodes.begin();
    while (left != one.nodes.end() && right != other.nodes.end()) {
        if (left->last >= right->first && right->last >= left->first) return true;
        ++(left->last < right->first ? left : right);
    }
    return false;
}

void complete_partitions(const std::vector<LivePartition>& all, Snapshot& snapshot) {
    Cluster& cluster = snapshot.cluster;
    auto& shared = snapshot.queue_rules.shared_nodes;
    shared.resize(all.empty() ? 0 : cluster.partitions.size());
    const bool nodes_seen = cluster.capacity.nodes > 0;
    for (Index at = 0; at < all.size(); ++at) {
        cluster.partitions[at].billing_weights =
            tres_weights(all[at].billing_weights, cluster.tres);
        for (Index other = 0; other < all.size(); ++other) {
            if (other != at && have_a_node_in_common(all[at], all[other])) {
                shared[at].push_back(other);
            }
        }
        if (nodes_seen) continue;
        Capacity& capacity = cluster.capacity;
        capacity.nodes = std::max(capacity.nodes, all[at].total_nodes);
        capacity.usable_cpus = capacity.cpus = std::max(capacity.cpus, all[at].total_cpus);
    }
}

/// Slurm may list one kind of GRES twice, and its use without a type that the node has.
std::vector<Gres> gres_of(const LiveNode& live) {
    std::vector<Gres> all;
    for (GresEntry& entry : parse_gres(live.gres)) all.push_back(std::move(entry.gres));
    for (GresEntry& used : parse_gres(live.gres_used)) {
        for (Gres& gres : all) {
            if (gres.name != used.gres.name) continue;
            if (!gres.type.empty() && !used.gres.type.empty() && gres.type != used.gres.type)
                continue;
            const std::uint64_t taken = std::min(used.gres.count, gres.count - gres.allocated);
            gres.allocated += taken;
            used.gres.count -= taken;
        }
    }
    return all;
}

void complete_nodes(std::vector<LiveNode>& nodes, const std::vector<LivePartition>& partitions,
                    Snapshot& snapshot) {
    for (Index partition = 0; partition < partitions.size(); ++partition) {
        for (const NodeRange& range : partitions[partition].nodes) {
            // A node can be added between the two replies.
            for (Index at = range.first; at <= range.last && at < nodes.size(); ++at) {
                nodes[at].node.partitions.push_back(partition);
            }
        }
    }
    std::vector<Node>& shown = snapshot.nodes.emplace();
    bool hides_some = false;
    for (LiveNode& live : nodes) {
        live.node.gres = gres_of(live);
        hides_some |= live.node.name.empty() && !live.node.partitions.empty();
        if (!live.node.name.empty()) shown.push_back(std::move(live.node));
    }
    if (hides_some) snapshot.unseen.emplace_back("Slurm hides cloud nodes that are powered down.");
}

void note_gaps(const LiveReading& reading, Snapshot& snapshot) {
    const auto note = [&](bool applies, const char* sentence) {
        if (applies) snapshot.unseen.emplace_back(sentence);
    };
    note(!has_database(snapshot),
         "This cluster has no slurmdbd, so it has no accounts, QOS or fair share.");
    note(!reading.nodes,
         "PrivateData hides the nodes, so the cluster's size is taken from its largest partition, "
         "if that can be seen.");
    note(!reading.partitions,
         "PrivateData hides the partitions, so their PriorityTier and billing weights are left "
         "out, and the order across partitions may differ.");
    note(!snapshot.whole_queue,
         "PrivateData hides other people's jobs, so only those that you may see are counted.");
    note(!snapshot.whole_reservations, "PrivateData hides the reservations that you may not use.");
}

Terms terms_of(const ReportedTerms& reported, const Job& job) {
    return {.age = reported.age,
            .association = reported.association,
            .fair_share = reported.fair_share,
            .size = reported.size,
            .partition = reported.partition,
            .qos = reported.qos,
            .tres = std::accumulate(reported.tres.begin(), reported.tres.end(), 0.0),
            .site = static_cast<double>(job.site),
            .nice = static_cast<double>(job.nice)};
}

/// The controller names one priority a job. This sets those in its other partitions and QOS, from
/// their terms and, if the policy `adds_factors`, the job's site factor and nice value.
void set_placement_priorities(JobRecord& job, bool adds_factors) {
    if (job.placements.size() < 2) return;
    const auto sum_of = [&](const Placement& placement) {
        return terms_of(*placement.terms, adds_factors ? job.job : Job{}).sum();
    };
    // A cycle may have come between the two replies. A wider gap means that the priority does not
    // come from the terms: older releases give terms even for one that was set by hand.
    const auto explains_priority = [&](const Placement& placement) {
        return placement.terms && std::abs(1.0 * as_priority(sum_of(placement)) - job.priority) <=
                                      1 + 0.01 * job.priority;
    };
    if (std::none_of(job.placements.begin(), job.placements.end(), explains_priority)) return;
    for (Placement& placement : job.placements) {
        if (!placement.terms) continue;
        const double sum = sum_of(placement);
        if (as_priority(sum - term_tolerance) == job.priority) continue;
        placement.priority = as_priority(sum + term_tolerance);
    }
}

void complete_jobs(Snapshot& snapshot) {
    derive_job_states(snapshot);
    Cluster& cluster = snapshot.cluster;
    const Traits traits = make_policy(cluster)->traits();
    for (JobRecord& record : snapshot.jobs) {
        Job& job = record.job;
        job.billing = billing_rate(cluster, job.partition, job.qos, record.tres);
        set_placement_priorities(record, traits.adds_factors);
    }
    // A directory service can be slow, and few policies have a use for the names.
    if (!traits.reads_group_names) cluster.groups.clear();
    for (auto& [id, name] : cluster.groups) {
        name = name_of_group(id).value_or(std::to_string(id));
    }
}

}  // namespace

Snapshot snapshot_of_controller(LiveReading reading, Wanted wanted, const ListShares& list_shares) {
    Snapshot snapshot = std::move(reading.snapshot);
    note_gaps(reading, snapshot);
    complete_settings(reading, snapshot);
    complete_pools(reading, snapshot);
    complete_preemption(reading, snapshot);
    const auto partitions = std::move(reading.partitions).value_or(std::vector<LivePartition>{});
    if (reading.nodes) {
        for (const LiveNode& live : *reading.nodes) {
            if (!live.node.name.empty()) add_node(snapshot.cluster.capacity, live.node);
        }
        if (wanted.resources) complete_nodes(*reading.nodes, partitions, snapshot);
    }
    complete_partitions(partitions, snapshot);
    if (snapshot.licences) std::ranges::stable_sort(*snapshot.licences, {}, &Licence::name);
    complete_jobs(snapshot);
    if (!snapshot.cluster.tree.empty() && !runs_basic(snapshot)) {
        ReportedFigures figures{snapshot.cluster};
        try {
            list_shares(figures);
            snapshot.reported = figures.finish(snapshot.cluster);
        } catch (const NoShareListing& failure) {
            snapshot.unseen.push_back(
                std::string{"The fair-share figures are worked out from the shares and usage, as "
                            "the controller's own were not seen ("} +
                failure.what() + ").");
        }
    }
    return snapshot;
}

}  // namespace fairway
