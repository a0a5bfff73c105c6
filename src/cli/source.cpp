// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/source.hpp"

#include <utility>

#include "cli/command.hpp"
#include "cli/live.hpp"
#include "cli/options.hpp"
#include "config/slurm_values.hpp"
#include "engine/policy.hpp"
#include "formats/account_dump/account_dump.hpp"
#include "formats/file_kind.hpp"
#include "formats/slurm_conf/site.hpp"
#include "formats/snapshot/json.hpp"
#include "formats/sshare/output.hpp"
#include "sources/saved_output.hpp"

namespace fairway::cli {
namespace saved_source {
namespace {

Snapshot from_dump(std::string_view text, const std::string& file) {
    Snapshot snapshot;
    AccountDump dump = parse_account_dump(text, file);
    snapshot.cluster = std::move(dump.cluster);
    snapshot.queue_rules.preempt_within = std::move(dump.preempt_within);
    snapshot.has_usage = snapshot.has_settings = false;
    snapshot.unseen.emplace_back("A dump of sacctmgr has no usage, so everyone counts as idle.");
    return snapshot;
}

Snapshot read_file(const std::string& path) {
    const std::string text = read_text_file(path, snapshot_size_limit);
    const std::string file = input_name(path);
    const std::string advice =
        "--from takes a file of 'fairway snapshot', the output of sshare with its header line, a "
        "slurm.conf or a dump of sacctmgr";
    switch (kind_of_file(text, file, advice)) {
        case FileKind::snapshot: return parse_snapshot(text, file);
        case FileKind::shares: {
            Snapshot snapshot = read_sshare_output(text, file);
            infer_from_figures(snapshot);
            return snapshot;
        }
        case FileKind::accounts: return from_dump(text, file);
        case FileKind::settings:
            return as_snapshot(load_site(parse_slurm_conf(text, file), policy_names()));
        case FileKind::policy: break;
    }
    throw InputError(file, 0, "is a fairway.conf; " + advice);
}

/// Puts what `snapshot` counts by TRES into the order of `tres`, which gains the names it lacks.
void reorder_use(Snapshot& snapshot, std::vector<std::string>& tres) {
    std::vector<Index> positions;
    for (const std::string& name : snapshot.cluster.tres) {
        positions.push_back(find_or_add_tres(tres, name));
    }
    for (auto& [association, use] : snapshot.association_use) {
        for (auto* const counts : {&use.tres, &use.tres_mins, &use.tres_run_mins}) {
            std::vector<std::uint64_t> reordered(counts->empty() ? 0 : tres.size());
            for (std::size_t at = 0; at < counts->size(); ++at) {
                reordered[positions[at]] = (*counts)[at];
            }
            *counts = std::move(reordered);
        }
    }
}

void add_settings(Snapshot& snapshot, Snapshot site) {
    Cluster& cluster = site.cluster;
    reorder_use(snapshot, cluster.tres);
    const auto widen = [&](auto& by_tres) {
        if (!by_tres.empty()) by_tres.resize(cluster.tres.size());
    };
    widen(cluster.settings.weights.tres);
    for (Partition& partition : cluster.partitions) {
        widen(partition.tres);
        widen(partition.billing_weights);
    }
    adopt_accounts(cluster, snapshot.cluster);
    snapshot.cluster = std::move(cluster);
    snapshot.config = std::move(site.config);
    snapshot.plugin = std::move(site.plugin);
    snapshot.unseen.insert(snapshot.unseen.end(), site.unseen.begin(), site.unseen.end());
    snapshot.has_tables = site.has_tables;
    snapshot.has_settings = true;
}

}  // namespace
}  // namespace saved_source

void Source::declare(CLI::App& app) {
    app.add_option("--from", from, "Read a snapshot or saved sshare output (- for standard input)")
        ->type_name("FILE");
    app.add_option("--config", config, "The slurm.conf that goes with saved sshare output")
        ->type_name("FILE");
    app.add_option("-M,--clusters", cluster, "Ask another cluster of the same slurmdbd")
        ->type_name("NAME");
}

Snapshot load_snapshot(const Source& source, Jobs jobs) {
    if (!source.from.empty() && !source.cluster.empty()) {
        throw UsageError("give --from or -M, not both");
    }
    if (source.from.empty()) {
        if (!source.config.empty()) {
            throw UsageError("--config goes with --from; a live cluster has its own settings");
        }
        return read_live_cluster(source.cluster, jobs == Jobs::wanted);
    }
    Snapshot snapshot = saved_source::read_file(source.from);
    if (source.config.empty()) return snapshot;
    if (snapshot.has_settings || snapshot.has_jobs) {
        throw UsageError(input_name(source.from) + " has its own settings; leave out --config");
    }
    saved_source::add_settings(
        snapshot, as_snapshot(load_site(read_slurm_conf(source.config), policy_names())));
    return snapshot;
}

}  // namespace fairway::cli
