// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/policy_tables.hpp"

// What an importer makes of another scheduler's configuration. Every string here is raw text:
// the writers of import_files.hpp do all quoting.

namespace fairway {

enum class Fate : std::uint8_t {
    /// It does the same on Slurm.
    mapped,
    /// Slurm does something close to it.
    approximated,
    /// It had an effect, and nothing is written for it.
    not_mappable,
    /// It did nothing in the original either.
    no_effect,
};

/// As JSON spells it, such as "not_mappable".
[[nodiscard]] std::string_view name_of(Fate fate);

struct ImportedSetting {
    std::string file;
    std::size_t line = 0;
    std::string name;
    std::string value;
    Fate fate = Fate::mapped;
    /// What it became, or why nothing, as a clause.
    std::string note;

    [[nodiscard]] bool is_carried_over() const {
        return fate == Fate::mapped || fate == Fate::approximated;
    }
};

/// Something that the administrator should know, which no single setting shows.
struct ImportWarning {
    /// Stable, for scripts: such as "class-weight-missing".
    std::string id;
    std::string file;
    /// 0 for the file as a whole.
    std::size_t line = 0;
    /// Cause and cure, as sentences.
    std::string text;
};

/// One line of a `Key=Value` file, after a comment. Either part may be empty.
struct ConfLine {
    Record assignments;
    std::string comment;
    /// Written as a comment, because the administrator must complete or choose it.
    bool suggested = false;
};

/// One run of `sacctmgr -i`, after a comment. Either part may be empty. The words are "add" or
/// "modify", then "account", "user" or "qos", and so on, and name no cluster.
struct AccountCommand {
    std::vector<std::string> words;
    std::string comment;
};

struct Import {
    /// "HTCondor" or "Maui".
    std::string scheduler;
    /// In the order of the files.
    std::vector<ImportedSetting> settings;
    std::vector<ImportWarning> warnings;
    /// fairway.conf; its `Version=` line is added for you.
    std::vector<ConfLine> policy;
    /// slurm.conf.inc, with `PriorityType` and `PriorityParameters`.
    std::vector<ConfLine> slurm;
    /// accounts.sh, in order. Adding what exists, or changing nothing, is no failure.
    std::vector<AccountCommand> accounts;
    /// The cluster that accounts.sh changes; empty for the one that it is run on.
    std::string cluster;
};

/// Takes credentials out of the settings that are listed only for the record.
void drop_credentials(Import& import);

/// Whether sacctmgr and slurm.conf take `name` as one name and nothing more. Quoting cannot help
/// the others: sacctmgr splits at commas, and drops quotes, after the shell has done its part.
[[nodiscard]] bool is_slurm_name(std::string_view name);

}  // namespace fairway
