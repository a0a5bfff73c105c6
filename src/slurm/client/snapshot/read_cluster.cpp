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

Preemption preemption_of(const slurm_conf_t& conf) {
    if (conf.preempt_mode == PREEMPT_MODE_OFF) return Preemption::none;
    const std::string_view type = text_of(conf.preempt_type);
    if (type.ends_with("qos")) return Preemption::qos;
    return type.ends_with("partition_prio") ? Preemption::partition_tier : Preemption::none;
}

HetPriority het_priority_of(const slurm_conf_t& conf) {
    const std::string parameters = lower_case(text_of(conf.sched_params));
    const auto has = [&](std::string_view word) {
        return parameters.find(word) < parameters.size();
    };
    if (!text_of(conf.schedtype).ends_with("backfill")) return HetPriority::own;
    if (has("bf_hetjob_prio=max")) return HetPriority::highest;
    if (has("bf_hetjob_prio=avg")) return HetPriority::average;
    if (has("bf_hetjob_prio=min") || has("bf_hetjob_immediate")) return HetPriority::lowest;
    return HetPriority::own;
}

}  // namespace
}  // namespace client

void fairway_read_cluster(bool with_jobs, LiveReading& reading) {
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
    reading.shows_fairway = slurm::shows_presence(*conf);
    snapshot.queue_rules.preemption = preemption_of(*conf);
    snapshot.queue_rules.het_priority = het_priority_of(*conf);

    const bool has_database = text_of(conf->accounting_storage_type).ends_with("slurmdbd");
    const bool privileged = getuid() == 0 || getuid() == conf->slurm_user_id;
    const auto hides = [&](int kind) { return !privileged && (conf->private_data & kind) != 0; };
    if (has_database) {
        read_accounting(snapshot, hides(PRIVATE_DATA_USAGE | PRIVATE_DATA_USERS));
    } else {
        snapshot.unseen.emplace_back(
            "This cluster has no slurmdbd, so it has no accounts, QOS or fair share.");
    }
    if ((conf->preempt_mode & PREEMPT_MODE_WITHIN) != 0) {
        auto& within = snapshot.queue_rules.preempt_within;
        within.clear();
        for (Index at = 0; at < snapshot.cluster.qos.size(); ++at) within.push_back(at);
    }
    read_nodes(snapshot);
    read_partitions(reading);
    if (!with_jobs) return;

    read_jobs(snapshot);
    reading.billing_weights.resize(snapshot.cluster.partitions.size());
    if (hides(PRIVATE_DATA_JOBS) && !(has_database && is_operator(snapshot.caller))) {
        snapshot.whole_queue = false;
        snapshot.unseen.emplace_back(
            "PrivateData hides other people's jobs, so positions count only the jobs that you "
            "may see.");
    }
}

}  // namespace fairway
