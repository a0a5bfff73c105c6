// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "policies/htcondor/import/translation.hpp"

namespace fairway::htcondor {
namespace {

struct UserInGroup {
    std::string user;
    Index group = 0;
};

/// Users' names can hold dots too, so the group is the longest known start of the name.
UserInGroup member_named(const Config& config, std::string_view submitter) {
    const std::string_view name = submitter.substr(0, submitter.rfind('@'));
    UserInGroup member{std::string{name}};
    for (std::size_t dot = name.find('.'); dot <= group_name_limit; dot = name.find('.', dot + 1)) {
        const auto found = config.group_by_account.find(lower_case(name.substr(0, dot)));
        if (found != config.group_by_account.end())
            member = {std::string{name.substr(dot + 1)}, found->second};
    }
    return member;
}

Record stored_settings(const StoredSubmitter& stored, double usual_factor) {
    Record pairs;
    const double factor = std::clamp(stored.factor.value_or(usual_factor), 1.0, highest_factor);
    // The accountant keeps a factor in single precision.
    if (std::abs(factor / usual_factor - 1) > 1e-6)
        pairs.push_back({"Factor", number_text(factor)});
    const double ceiling = std::floor(std::min(stored.ceiling.value_or(most_cpus), most_cpus));
    if (stored.floor) pairs.push_back({"Floor", number_text(std::min(*stored.floor, ceiling))});
    if (stored.ceiling) pairs.push_back({"Ceiling", number_text(ceiling)});
    return pairs;
}

}  // namespace

std::vector<ImportedSetting> Translation::add_submitters() {
    if (facts.userprio_file.empty()) {
        import.accounts.push_back(
            {.comment = "Add each user with: sacctmgr add user NAME account=GROUP cluster=CLUSTER. "
                        "Or import again with --userprio."});
        return {};
    }
    import.accounts.push_back(
        {.comment = "The users that HTCondor's accountant knows. Those in no group go into root."});
    std::string comment =
        "What the accountant had stored. Remove a Factor to give the user the group's.";
    std::vector<ImportedSetting> listed;
    std::set<std::pair<std::string, Index>> seen;
    for (const StoredSubmitter& stored : facts.submitters) {
        ImportedSetting& setting = listed.emplace_back(
            ImportedSetting{facts.userprio_file, stored.line, stored.name, "", Fate::not_mappable});
        const auto [user, group] = member_named(config, stored.name);
        if (stored.name.starts_with("nice-user.")) {
            setting.note = nice_user_cure;
        } else if (!is_slurm_name(user) || equal_ignoring_case(user, "default")) {
            setting.note = "this cannot be the name of a Slurm user";
        } else if (!seen.emplace(lower_case(user), group).second) {
            setting.note = "Slurm's users have no domain, and this one has come before";
        }
        if (!setting.note.empty()) continue;

        const std::string account = group == 0 ? "root" : lower_case(config.groups[group].name);
        import.accounts.push_back({{ "add", "user", "name=" + user, "account=" + account }});
        setting.fate = Fate::mapped;
        setting.note = fmt::format("the user {} in the account {}", user, account);
        Record line =
            stored_settings(stored, config.groups[group].factor.value_or(config.default_factor));
        if (line.empty()) continue;
        for (const Assignment& pair : line)
            setting.note += fmt::format(", {}={}", pair.key, pair.value);
        if (stored.ceiling) {
            sets_limits = true;
            const AccountCommand limit{{"modify", "user", "where", "name=" + user,
                                        "account=" + account, "set",
                                        "GrpTRES=cpu=" + line.back().value}};
            import.accounts.push_back(limit);
        }
        line.insert(line.begin(), {{"User", user}, {"Account", account}});
        import.policy.push_back({std::move(line), std::exchange(comment, {})});
    }
    return listed;
}

}  // namespace fairway::htcondor
