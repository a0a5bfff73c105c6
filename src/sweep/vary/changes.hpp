// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "formats/slurm_conf/slurm_conf.hpp"
#include "model/snapshot.hpp"
#include "model/trace.hpp"
#include "sweep/vary/keys.hpp"

// Each does nothing for a key of another scope. They throw `UsageError` for a subject that the site
// lacks, and `std::invalid_argument` or `InputError` for a value that Slurm would refuse.

namespace fairway::sweep {

/// A cluster-wide setting, or an entry of one.
void change_setting(const Change& change, SlurmConf& conf);

/// A partition, nodes or fairway.conf.
void change_resources(const Change& change, Snapshot& site);

/// An account, a user or a QOS. A QOS may be one that only `trace` names.
void change_accounting(const Change& change, const Trace& trace, Snapshot& site);

/// The subject of `key` is none of `names`.
[[noreturn]] void refuse_subject(const VariedKey& key, const std::vector<std::string>& names);

}  // namespace fairway::sweep
