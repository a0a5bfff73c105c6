// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/cluster.hpp"
#include "model/resources/node.hpp"

// The model in the words of slurm.conf and sacctmgr, so that two sources can be compared and a
// snapshot's settings can be edited as a file's are. What is not set has an empty value.

namespace fairway {

/// By key, as Slurm's manual spells it.
using WrittenSettings = std::map<std::string, std::string>;

/// Such as "1-12:00:00" or "UNLIMITED".
[[nodiscard]] std::string written_time(Seconds span);

/// All of `priority_setting_names`.
[[nodiscard]] WrittenSettings written_settings(const Cluster& cluster);

/// What `Partition` itself holds; `written_rules` has the `PartitionRules` that restrict jobs.
[[nodiscard]] WrittenSettings written_partition(const Partition& partition, const Cluster& cluster);
[[nodiscard]] WrittenSettings written_rules(const PartitionRules& rules);

[[nodiscard]] WrittenSettings written_node(const Node& node);

/// `limits` may be null.
[[nodiscard]] WrittenSettings written_association(const Association& figures, const Limits* limits);
[[nodiscard]] WrittenSettings written_qos(const Qos& qos, bool preempts_within);

}  // namespace fairway
