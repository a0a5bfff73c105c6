// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policies/htcondor/import/configuration.hpp"
#include "policies/htcondor/import/userprio.hpp"
#include "policies/htcondor/rank/config.hpp"

namespace fairway::htcondor {

/// What a configuration does not say.
struct PoolFacts {
    std::optional<std::uint32_t> cpus;
    std::string userprio_file;
    std::vector<StoredSubmitter> submitters;
};

/// The configuration at `path`, for Slurm and Fairway. Throws `InputError`, also for a value on
/// which the negotiator would not start.
[[nodiscard]] Import translate(const std::string& path, const ConfigFiles& files,
                               const PoolFacts& facts);

inline constexpr std::string_view nice_user_cure =
    "Slurm has no nice users; make an account for such jobs, with a Group line that has no quota";

template <typename Kind>
struct Given {
    Kind value{};
    Macros::Id statement = 0;
};

/// An import in the making. Its steps run in the order in which they are declared.
struct Translation {
    Macros macros;
    const PoolFacts& facts;
    Import import;
    /// What the plugin will make of `import.policy` so far; set by `add_groups`.
    Config config;
    /// Whether accounts.sh sets any GrpTRES.
    bool sets_limits = false;

    /// These are empty if the setting is not given. They throw `InputError`.
    [[nodiscard]] std::optional<Given<double>> number(std::string_view name, double most);
    [[nodiscard]] std::optional<Given<bool>> boolean(std::string_view name);
    [[nodiscard]] std::optional<Given<double>> factor(std::string_view name);

    /// Adds `key=value` to `line`, and lists the statement as mapped to it.
    void map(Macros::Id statement, Record& line, std::string key, std::string value);

    void add_pool_settings();
    void add_groups();
    void add_sort_expression();
    void add_accounts();
    /// Returns the report's lines for them.
    std::vector<ImportedSetting> add_submitters();
    void add_slurm_settings();
    void settle_the_rest();
    /// A macro of any name may hold a password, so the report has the values of few.
    void drop_unrelated_values();
};

/// As fairway.conf spells it.
[[nodiscard]] std::string number_text(double number);

}  // namespace fairway::htcondor
