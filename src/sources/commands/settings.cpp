// SPDX-License-Identifier: GPL-2.0-or-later
#include <cstdlib>
#include <ctime>

#include "base/input_error.hpp"
#include "config/assignments.hpp"
#include "config/slurm_settings.hpp"
#include "config/slurm_values.hpp"
#include "engine/policy.hpp"
#include "formats/slurm_conf/show_config.hpp"
#include "sources/commands/parts.hpp"

namespace fairway::commands {
namespace {

/// Before 25.11, scontrol prints NO_NORMAL_ALL for any one of the four flags that it stands for.
void tell_normalisations_apart(LiveReading& reading) {
    Snapshot& snapshot = reading.snapshot;
    if (release_of(snapshot.slurm_version) >= 2511 ||
        !list_has(snapshot.setting("PriorityFlags"), "NO_NORMAL_ALL")) {
        return;
    }
    PriorityFlags written;
    try {
        const std::string& path = reading.slurm_conf;
        const SlurmConf conf = parse_slurm_conf(read_included_file(path), path);
        const Written* const line = last_written(conf.settings, "PriorityFlags");
        if (line != nullptr) written = parse_priority_flags(line->value);
    } catch (const InputError&) {
        // Said below.
    }
    if (written.normalise_association && written.normalise_partition && written.normalise_qos &&
        written.normalise_tres) {
        snapshot.unseen.emplace_back(
            "'scontrol show config' prints NO_NORMAL_ALL for any NO_NORMAL flag, and no slurm.conf "
            "here tells which are set. All four are assumed.");
        return;
    }
    PriorityFlags& flags = snapshot.cluster.settings.flags;
    flags.normalise_association = written.normalise_association;
    flags.normalise_partition = written.normalise_partition;
    flags.normalise_qos = written.normalise_qos;
    flags.normalise_tres = written.normalise_tres;
}

void take_settings(std::string_view text, Snapshot& snapshot) {
    const SlurmConf conf = parse_show_config(text, "the output of 'scontrol show config'");
    // These two wait for the cluster's TRES, and for which plugin runs.
    std::vector<Assignment> plain;
    for (const Written& setting : conf.settings) {
        if (setting.value.empty()) continue;
        snapshot.config.push_back({setting.key, setting.value});
        if (!list_has("PriorityParameters,PriorityWeightTRES", setting.key)) {
            plain.push_back(snapshot.config.back());
        }
    }
    if (!conf.is_whole) throw command_output::Unreadable("some settings are missing");
    const ParsedSettings parsed = parse_settings(plain, snapshot.cluster.tres, policy_names());
    if (!parsed.errors.empty()) throw command_output::Unreadable(parsed.errors.front().message);
    snapshot.cluster.settings = parsed.settings;
}

}  // namespace

void read_settings(const std::string& cluster, LiveReading& reading) {
    Snapshot& snapshot = reading.snapshot;
    Call{cluster, "scontrol show config", {}}.read(
        [&](std::string_view text) { take_settings(text, snapshot); });
    snapshot.taken = from_epoch(std::time(nullptr));
    snapshot.cluster.name = snapshot.setting("ClusterName");
    snapshot.plugin = snapshot.setting("PriorityType");
    snapshot.slurm_version = snapshot.setting("SLURM_VERSION");
    for (Assignment& setting : snapshot.config) {
        if (setting.key != "BOOT_TIME") continue;
        setting.value = std::to_string(to_epoch(command_output::time_in(setting.value)));
    }
    if (cluster.empty()) {
        const char* const chosen = std::getenv("SLURM_CONF");
        reading.slurm_conf = chosen != nullptr ? chosen : snapshot.setting("SLURM_CONF");
    }
    reading.preempts_within = list_has(snapshot.setting("PreemptMode"), "WITHIN");
    tell_normalisations_apart(reading);
}

}  // namespace fairway::commands
