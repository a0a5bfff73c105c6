// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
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
/// "modify", then "account", "user" or "qos", and so on, and name no cluster. A user who is added
/// with a `partition=` as the last word gets it in each of their accounts.
struct AccountCommand {
    std::vector<std::string> words;
    std::string comment;
};

/// The original's settings, with what became of each.
struct ImportReport {
    /// A position in `settings`, plus 1.
    using Id = std::size_t;

    /// In the order of the files.
    std::vector<ImportedSetting> settings;
    std::vector<ImportWarning> warnings;

    Id list(ImportedSetting setting);
    [[nodiscard]] const ImportedSetting& setting(Id id) const { return settings[id - 1]; }

    /// Replaces any earlier fate.
    void settle(Id id, Fate fate, std::string note);
    /// The setting became `result`: exactly, or else with the difference that `remark` tells.
    void carry_over(Id id, const std::string& result, std::string_view remark = "");
    /// Adds `key=value` to `line`, with `id` for its line number, and carries the setting over.
    void put(Id id, Record& line, std::string key, std::string value, std::string_view remark = "");
    /// With id 0, about the file as a whole.
    void warn(std::string warning, Id id, std::string text);
};

/// What a setting says, and which one that is.
template <typename Value>
struct Given {
    ImportReport::Id id = 0;
    Value value{};
};

struct Import : ImportReport {
    /// Its name for people.
    std::string scheduler;
    /// fairway.conf; its `Version=` line is added for you.
    std::vector<ConfLine> policy;
    /// slurm.conf.inc, with `PriorityType` and `PriorityParameters`.
    std::vector<ConfLine> slurm;
    /// accounts.sh, in order. Adding what exists, or changing nothing, is no failure.
    std::vector<AccountCommand> accounts;
    /// The cluster that accounts.sh changes; empty for the one that it is run on.
    std::string cluster;

    void set_in_slurm(std::string key, std::string value, std::string comment = "",
                      bool suggested = false);
    /// Adds commands under one comment.
    void add_commands(std::vector<AccountCommand> commands, std::string comment);
    /// `policy` as the plugin will read it.
    [[nodiscard]] PolicyTables tables(std::string file) const;
};

/// Takes credentials out of the settings that are listed only for the record.
void drop_credentials(Import& import);

/// Whether sacctmgr and slurm.conf take `name` as one name and nothing more. Quoting cannot help
/// the others: sacctmgr splits at commas, and drops quotes, after the shell has done its part.
[[nodiscard]] bool is_slurm_name(std::string_view name);

/// An option of `fairway import` that only one importer takes.
struct ImportOption {
    const char* name;
    /// Such as "FILE"; null for a flag.
    const char* value_name;
    const char* help;
};

/// The options that were given, by name.
using ImportArguments = std::map<std::string, std::string, std::less<>>;

struct Importer {
    std::vector<ImportOption> options;
    /// `path` may be "-". Throws `InputError`, or `UsageError`.
    Import (*read)(const std::string& path, const ImportArguments& arguments) = nullptr;
};

/// By the name of the policy. src/policies defines it.
[[nodiscard]] const std::map<std::string_view, Importer>& importers();

}  // namespace fairway
