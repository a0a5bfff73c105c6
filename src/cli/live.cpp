// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/live.hpp"

#include <grp.h>
#include <unistd.h>

#include <limits>
#include <unordered_map>
#include <utility>

#include "analysis/queue/reported_terms.hpp"
#include "base/input_error.hpp"
#include "cli/client.hpp"
#include "cli/command.hpp"
#include "config/parameters.hpp"
#include "config/policy_file.hpp"
#include "config/slurm_values.hpp"
#include "core/billing.hpp"
#include "engine/policy.hpp"
#include "model/client_module.hpp"

namespace fairway::cli {
namespace live {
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

/// With several folders in PluginDir, the site may well believe that Fairway stands in for stock.
void note_ignored_parameters(Snapshot& snapshot) {
    const bool has_further_folder = snapshot.setting("PluginDir").find(':') != std::string::npos;
    if (snapshot.plugin != "priority/multifactor" || !has_further_folder) return;
    snapshot.unseen.emplace_back(
        "slurmctld runs the stock plugin, which ignores PriorityParameters. If PluginDir is meant "
        "to put Fairway in its place, slurmctld has not loaded it: see its log.");
}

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

void complete_settings(LiveReading& reading) {
    Snapshot& snapshot = reading.snapshot;
    Cluster& cluster = snapshot.cluster;
    cluster.settings.weights.tres =
        tres_weights(snapshot.setting("PriorityWeightTRES"), cluster.tres);
    for (std::size_t at = 0; at < reading.billing_weights.size(); ++at) {
        cluster.partitions[at].billing_weights =
            tres_weights(reading.billing_weights[at], cluster.tres);
    }
    const std::string_view parameters = snapshot.setting("PriorityParameters");
    if (parameters.empty()) return;
    if (snapshot.plugin != "priority/fairway" && !reading.shows_fairway) {
        note_ignored_parameters(snapshot);
        return;
    }
    cluster.settings.parameters = parse_parameters(parameters, policy_names()).parameters;
    if (cluster.settings.parameters.policy != default_policy) {
        read_tables(reading.slurm_conf, snapshot);
    }
}

void complete_jobs(Snapshot& snapshot) {
    Cluster& cluster = snapshot.cluster;
    for (JobRecord& record : snapshot.jobs) {
        Job& job = record.job;
        job.billing = billing_rate(cluster, job.partition, job.qos, record.tres);
        set_placement_priorities(record, cluster.settings.parameters.policy == default_policy);
    }
    // A directory service can be slow, and few policies have a use for the names.
    if (!make_policy(cluster)->traits().reads_group_names) cluster.groups.clear();
    for (auto& [id, name] : cluster.groups) {
        const group* const entry = getgrgid(id);
        name = entry != nullptr ? entry->gr_name : std::to_string(id);
    }
}

}  // namespace
}  // namespace live

Snapshot read_live_cluster(const std::string& cluster, bool with_jobs) {
    Connection connection;
    if (!cluster.empty()) connection.clusters = cluster;
    // Slurm's library can be set up only once.
    static const std::size_t clusters = connect_to_slurm(connection).size();
    if (clusters > 1) throw UsageError("-M names several clusters, and this report is about one");
    LiveReading reading;
    FAIRWAY_CLIENT(fairway_read_cluster)(with_jobs, reading);
    live::complete_settings(reading);
    Snapshot& snapshot = reading.snapshot;
    live::complete_jobs(snapshot);
    if (!snapshot.cluster.tree.empty() && snapshot.plugin != "priority/basic") {
        live::ReportedFigures figures{snapshot.cluster};
        FAIRWAY_CLIENT(fairway_list_shares)({}, figures);
        snapshot.reported = figures.finish(snapshot.cluster);
    }
    return std::move(snapshot);
}

}  // namespace fairway::cli
