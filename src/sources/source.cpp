// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/source.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "formats/file_kind.hpp"
#include "formats/snapshot/json.hpp"
#include "sources/controller.hpp"
#include "sources/files.hpp"

namespace fairway {
namespace {

constexpr std::string_view pools_are_likely =
    "The file has the TRES of pools. Where those are in force, jobs go by each pool's figures, "
    "which "
    "need --config with the slurm.conf.";

/// Later calls must name the same cluster, because Slurm's library can be set up only once.
Snapshot ask_controller(const std::string& cluster, Wanted wanted) {
    Connection connection;
    if (!cluster.empty()) connection.clusters = cluster;
    static const std::size_t clusters = live_controller().connect(connection).size();
    if (clusters > 1) throw UsageError("-M names several clusters, and this report is about one");
    Snapshot snapshot = live_controller().snapshot(wanted);
    if (!cluster.empty()) snapshot.chosen_cluster = snapshot.cluster.name;
    return snapshot;
}

Snapshot snapshot_of_file(const std::string& path) {
    const std::string text = read_text_file(path, snapshot_size_limit);
    const std::string file = input_name(path);
    const std::string advice =
        "--from takes a file of 'fairway snapshot', the output of sshare with its header line, a "
        "slurm.conf or a dump of sacctmgr";
    switch (kind_of_file(text, file, advice)) {
        case FileKind::snapshot: return snapshot_of_json(text, file);
        case FileKind::shares: return snapshot_of_shares(text, file);
        case FileKind::settings:
            return load_settings(parse_slurm_conf(text, file), StandIn::unknown);
        case FileKind::accounts: {
            AccountDump dump = parse_account_dump(text, file);
            Snapshot snapshot = snapshot_of_dump(dump);
            snapshot.unseen.emplace_back(
                "A dump of sacctmgr has no usage, so everyone counts as idle.");
            return snapshot;
        }
        case FileKind::policy: break;
    }
    throw InputError(file, 0, "is a fairway.conf; " + advice);
}

}  // namespace

void follow_slurm_clusters(Source& source) {
    const std::string_view name = text_of(std::getenv("SLURM_CLUSTERS"));
    const bool is_one =
        name.find(',') == std::string_view::npos && !equal_ignoring_case(name, "all");
    if (source.from.empty() && source.cluster.empty() && is_one) source.cluster = name;
}

Snapshot load_snapshot(const Source& source, Wanted wanted) {
    if (source.from.empty()) {
        if (!source.config.empty()) {
            throw UsageError("--config goes with --from; a live cluster has its own settings");
        }
        return ask_controller(source.cluster, wanted);
    }
    if (!source.cluster.empty()) throw UsageError("give --from or -M, not both");
    Snapshot snapshot = snapshot_of_file(source.from);
    if (source.config.empty()) {
        const auto carries_pool = [](const std::string& tres) {
            return !pool_carried_by(tres).empty();
        };
        if (!snapshot.has_settings && std::ranges::any_of(snapshot.cluster.tres, carries_pool) &&
            std::ranges::count(snapshot.unseen, pools_are_likely) == 0) {
            snapshot.unseen.emplace_back(pools_are_likely);
        }
        return snapshot;
    }
    if (snapshot.has_settings || snapshot.has_jobs) {
        throw UsageError(input_name(source.from) + " has its own settings; leave out --config");
    }
    add_settings(snapshot, load_settings(read_slurm_conf(source.config), StandIn::unknown));
    return snapshot;
}

}  // namespace fairway
