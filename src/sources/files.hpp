// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/account_dump/account_dump.hpp"
#include "formats/slurm_conf/site.hpp"
#include "model/snapshot.hpp"
#include "rules/in_force.hpp"

// From each kind of file to a `Snapshot`, and the one way to join two. All throw `InputError`.

namespace fairway {

/// Among a snapshot's `unseen`, if its policy runs only where Fairway stands in for stock.
inline constexpr std::string_view stand_in_is_assumed =
    "A file cannot show whether slurmctld has loaded Fairway from PluginDir. This report assumes "
    "so; otherwise the stock plugin runs, and ignores PriorityParameters.";

/// The settings in force, each once, with the nodes and partitions. It has no accounts and no
/// fairway.conf, and does not look at `site.errors`.
[[nodiscard]] Snapshot snapshot_of_site(Site site, StandIn stand_in);

/// The same, but it throws the first error, and reads the fairway.conf beside `conf.file` if the
/// policy in force has a use for one.
[[nodiscard]] Snapshot load_settings(const SlurmConf& conf, StandIn stand_in);

/// Takes the accounts and QOS out of `dump`, and leaves the rest.
[[nodiscard]] Snapshot snapshot_of_dump(AccountDump& dump);

/// A file of `fairway snapshot`, whose policy this release must have.
[[nodiscard]] Snapshot snapshot_of_json(std::string_view text, const std::string& file);

[[nodiscard]] Snapshot snapshot_of_shares(std::string_view text, const std::string& file);

/// Puts the accounts and QOS of `snapshot` under the settings, nodes and partitions of `site`. The
/// TRES come in the site's order. Jobs and reservations go, with the partitions that they were in.
void add_settings(Snapshot& snapshot, Snapshot site);

/// Gives the tables that come from slurm.conf a place for each TRES that was added after them.
void widen_tres_tables(Snapshot& snapshot);

}  // namespace fairway
