// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policies/htcondor/import/configuration.hpp"
#include "policies/htcondor/rank/config.hpp"

namespace fairway::htcondor {

inline constexpr std::size_t userprio_size_limit = std::size_t{256} << 20;

/// What HTCondor's accountant has stored for a submitter.
struct StoredSubmitter {
    /// Such as "group_cms.ana@example.org".
    std::string name;
    std::size_t line = 0;
    std::optional<double> factor;
    std::optional<double> floor;
    std::optional<double> ceiling;
    bool is_group = false;
};

/// Reads `condor_userprio -allusers -long`: attributes that are numbered (Name2), or one ad for
/// each submitter with blank lines between. Groups are left out. Throws `InputError`.
[[nodiscard]] std::vector<StoredSubmitter> parse_userprio(std::string_view text,
                                                          const std::string& file);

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

    void add_pool_settings();
    void add_groups();
    void add_sort_expression();
    void add_accounts();
    /// Returns the report's lines for them.
    std::vector<ImportedSetting> add_submitters();
    void add_slurm_settings();
    void settle_other_negotiators();
    void settle_the_rest();
    /// A macro of any name may hold a password, so the report has the values of few.
    void drop_unrelated_values();
};

/// As fairway.conf spells it.
[[nodiscard]] std::string number_text(double number);

}  // namespace fairway::htcondor
