// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include <ctime>

#include "base/text.hpp"
#include "slurm/client/connection.hpp"
#include "slurm/client/snapshot/parts.hpp"
#include "slurm/compat/commands.hpp"
#include "slurm/compat/presence.hpp"
#include "slurm/compat/settings.hpp"

namespace fairway {
namespace client {
namespace {

void copy_configuration(slurm_conf_t& conf, Snapshot& snapshot) {
    snapshot.cluster.name = text_of(conf.cluster_name);
    snapshot.cluster.settings = slurm::priority_settings(conf);
    snapshot.plugin = text_of(conf.priority_type);
    snapshot.slurm_version = text_of(conf.version);
    const slurm::OwnedList pairs{static_cast<slurm::RawList*>(slurm_ctl_conf_2_key_pairs(&conf))};
    slurm::for_each<config_key_pair_t>(pairs.get(), [&](const config_key_pair_t& pair) {
        const std::string_view value = text_of(pair.value);
        if (value.empty() || value == "(null)") return;
        snapshot.config.push_back({std::string{text_of(pair.name)}, std::string{value}});
    });
}

/// A plan can do without sdiag's part, so a failure is none.
ControllerTimers read_timers(const slurm_conf_t& conf) {
    ControllerTimers timers{.started = from_epoch(conf.boot_time)};
    stats_info_request_msg_t request{.command_id = STAT_COMMAND_GET};
    stats_info_response_msg_t* figures = nullptr;
    if (slurm_get_statistics(&figures, &request) != SLURM_SUCCESS) return timers;
    const auto reply = owned(figures, slurm_free_stats_response_msg);
    if (figures == nullptr) return timers;
    timers.counted_jobs = from_epoch(figures->job_states_ts);
    timers.backfilled = from_epoch(figures->bf_when_last_cycle);
    return timers;
}

}  // namespace
}  // namespace client

void fairway_read_cluster(Wanted wanted, LiveReading& reading) {
    using namespace client;
    const WaitNotice notice;
    slurm_conf_t* conf = nullptr;
    if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS) throw_controller_error("the settings");
    const auto reply = owned(conf, slurm::free_configuration<slurm_conf_t>);
    WaitNotice::cancel();

    Snapshot& snapshot = reading.snapshot;
    snapshot.taken = from_epoch(std::time(nullptr));
    snapshot.caller = user_name(getuid());
    if (working_cluster_rec == nullptr) reading.slurm_conf = text_of(slurm_conf.slurm_conf);
    copy_configuration(*conf, snapshot);
    snapshot.shows_fairway = reading.shows_fairway = slurm::shows_presence(*conf);
    // Until sources/live_pools has read them from fairway.conf.
    snapshot.has_pool_shares = !slurm::shows_pool_shares(*conf);
    reading.preempts_within = (conf->preempt_mode & PREEMPT_MODE_WITHIN) != 0;

    const bool has_database = text_of(conf->accounting_storage_type).ends_with("slurmdbd");
    const bool privileged = getuid() == 0 || getuid() == conf->slurm_user_id;
    const auto is_private = [&](int kind) {
        return !privileged && (conf->private_data & kind) != 0;
    };
    // The controller leaves such records out without saying so.
    const auto hides = [&](int kind) {
        return is_private(kind) && !(has_database && is_operator(snapshot.caller));
    };
    if (has_database)
        read_accounting(snapshot, is_private(PRIVATE_DATA_USAGE | PRIVATE_DATA_USERS));
    snapshot.has_all_limits = true;
    read_nodes(wanted.resources, reading);
    read_partitions(reading);
    if (wanted.resources) {
        read_reservations(snapshot);
        snapshot.whole_reservations = !hides(PRIVATE_DATA_RESERVATIONS);
        read_licences(snapshot);
    }
    if (wanted.jobs) {
        if (wanted.resources) snapshot.timers = read_timers(*conf);
        read_jobs(snapshot);
        if (has_database && wanted.resources) read_last_runs(snapshot);
        snapshot.whole_queue = !hides(PRIVATE_DATA_JOBS);
    }
}

}  // namespace fairway
