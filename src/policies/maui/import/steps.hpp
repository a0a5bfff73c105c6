// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policies/maui/import/site.hpp"
#include "policies/maui/import/statements.hpp"

namespace fairway::maui {

struct ImportOptions {
    /// Takes a line that begins with a credential's attribute as part of the line before it.
    bool rejoin = false;
    /// Maui's `FS.START` files, by their start.
    std::map<Time, SourceFile> history;
};

/// Throws `InputError` past a limit, or if `file` holds nothing of Maui's.
///
/// The `line` of each assignment in `Import::policy` is the position, plus 1, of the setting that
/// it came from; 0 if there is none.
[[nodiscard]] Import import_maui(const std::string& file, CfgStatements statements,
                                 const ImportOptions& options);

// The steps of an import, in order. The first lists every setting; each later one writes its part
// and settles the settings that it used.

[[nodiscard]] MauiSite gather(const std::string& file, CfgStatements statements, bool rejoin);

struct PairPlace {
    Items* items = nullptr;
    std::string name;
};

/// Where to keep a limit with brackets, such as MAXPROC[USER], that setting `id` gives `section`.
/// Empty, and the setting is settled, if Slurm has no such limit.
[[nodiscard]] std::optional<PairPlace> place_pair_limit(MauiSite& site, Section& section,
                                                        std::string_view name, std::size_t id);

/// The classes or accounts that `pair` is for.
[[nodiscard]] std::vector<const Section*> places_of(const MauiSite& site, const UserPair& pair);

/// fairway.conf.
void write_formula(MauiSite& site);
void write_history(MauiSite& site, const std::map<Time, SourceFile>& history);

/// accounts.sh: the credentials, then what is set on them.
void write_credentials(MauiSite& site);
void write_qos_access(MauiSite& site);
/// Returns whether any QOS preempts another.
bool write_qos_flags(MauiSite& site);
void write_limits(MauiSite& site);

/// slurm.conf.inc.
void write_scheduler(MauiSite& site, bool preempts);
void write_partitions(MauiSite& site);

/// The first few pieces of a QFLAGS value in which Maui finds no flag.
[[nodiscard]] std::vector<std::string> unknown_qos_flags(std::string_view value);

/// Adds the command that sets `change` on what stands for `section` in Slurm's database.
void modify(MauiSite& site, const Section& section, std::string change);

/// The QOS that holds a class's limits; empty if it has none.
[[nodiscard]] std::string partition_qos(const MauiSite& site, const Section& job_class);

/// An attribute of a class, or else of CLASSCFG[DEFAULT].
[[nodiscard]] const Item* class_item(const MauiSite& site, const Section& job_class,
                                     std::string_view name);

}  // namespace fairway::maui
