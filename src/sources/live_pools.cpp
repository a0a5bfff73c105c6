// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/live_pools.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "base/input_error.hpp"
#include "config/policy_file.hpp"
#include "engine/pools.hpp"

namespace fairway {
namespace {

/// Whether the local slurm.conf is the controller's own, so that it has no fairway.conf if we have
/// none.
bool is_controllers_folder(const LiveReading& reading, const Snapshot& snapshot) {
    std::array<char, 256> own{};
    gethostname(own.data(), own.size() - 1);
    const auto short_name = [](std::string_view host) {
        return host.substr(0, host.find_first_of(".("));
    };
    const std::string_view host = short_name(snapshot.setting("SlurmctldHost[0]"));
    return reading.slurm_conf == snapshot.setting("SLURM_CONF") &&
           (host == "localhost" || host == short_name(own.data()));
}

bool gives_pool_shares(const Cluster& cluster) {
    return std::ranges::any_of(cluster.pools,
                               [](const UsagePool& pool) { return !pool.shares.empty(); });
}

void forget_pool_shares(Cluster& cluster) {
    cluster.tables = {};
    for (UsagePool& pool : cluster.pools) pool.shares.clear();
}

/// Why the local fairway.conf cannot stand for the controller's; empty if it can.
std::string read_pool_shares(const LiveReading& reading, Snapshot& snapshot, bool has_some) {
    if (reading.slurm_conf.empty()) return "it is not at hand here; run this on the controller";
    const std::string path = policy_file_beside(reading.slurm_conf);
    try {
        const auto text = find_policy_text(path);
        if (!text && has_some) return path + " is missing on this host; copy it here";
        if (!text && !is_controllers_folder(reading, snapshot)) {
            return path +
                   " is missing on this host; copy it here, or write Version=1 alone in it "
                   "if the controller has none";
        }
        if (text) snapshot.cluster.tables = parse_policy_file(*text, path);
        put_pools_in_force(snapshot.cluster);
    } catch (const InputError& failure) {
        return failure.what();
    }
    if (!has_some || gives_pool_shares(snapshot.cluster)) return {};
    return path +
           " has none, unlike what the controller last read; copy the controller's here, or "
           "run 'scontrol reconfigure'";
}

}  // namespace

void complete_pools(const LiveReading& reading, Snapshot& snapshot) {
    // The module has cleared this if the controller shows that its pools have shares of their own.
    const bool has_some = !std::exchange(snapshot.has_pool_shares, true);
    const bool has_none = reading.shows_fairway.value_or(false) && !has_some;
    Cluster& cluster = snapshot.cluster;
    put_pools_in_force(cluster);
    if (cluster.pools.empty()) return;
    const std::string trouble = read_pool_shares(reading, snapshot, has_some);
    if (has_none && gives_pool_shares(cluster)) {
        snapshot.unseen.push_back(fmt::format(
            "slurmctld does not use the shares in {}, so they are left out; it reads its own copy "
            "at 'scontrol reconfigure'.",
            cluster.tables.file));
    }
    if (has_none || !trouble.empty()) forget_pool_shares(cluster);
    if (has_none || trouble.empty()) return;
    snapshot.has_pool_shares = false;
    snapshot.unseen.push_back(fmt::format(
        "The shares in pools are in fairway.conf, which cannot be used ({}). So a FairShare in a "
        "pool shows only in the term of a job that waits there.",
        trouble));
}

}  // namespace fairway
