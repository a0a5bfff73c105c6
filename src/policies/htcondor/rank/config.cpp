// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/config.hpp"

#include <fmt/format.h>

#include <set>
#include <span>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "engine/field.hpp"

namespace fairway::htcondor {
namespace {

class ConfigReader {
public:
    explicit ConfigReader(const PolicyTables& tables) : tables_(tables) {}

    Config read() && {
        for (const Record& record : tables_.records) {
            std::set<std::string> keys;
            for (const Assignment& given : record) {
                if (!keys.insert(lower_case(given.key)).second) {
                    fail(given, "the key is on this line twice; keep one");
                }
            }
            if (has_key(record.front(), "Group")) {
                read_group(record);
            } else if (has_key(record.front(), "User")) {
                read_user(record);
            } else {
                for (const Assignment& given : record) read_setting(given);
            }
        }
        link_groups();
        bind_sort_expression();
        return std::move(config_);
    }

private:
    struct Draft {
        Group group;
        const Assignment* name = nullptr;
        const Assignment* parent = nullptr;
    };

    static bool has_key(const Assignment& given, std::string_view key) {
        return equal_ignoring_case(given.key, key);
    }

    [[noreturn]] void fail(const Assignment& given, std::string_view cause) const {
        Field{tables_.file, given}.refuse(cause);
    }

    [[nodiscard]] double number(const Assignment& given, double least, double most) const {
        const auto value = parse_number<double>(given.value);
        if (!value || *value < least || *value > most) {
            fail(given, fmt::format("give a number from {} to {}", least, most));
        }
        return *value;
    }

    [[nodiscard]] bool yes_or_no(const Assignment& given) const {
        const std::string word = lower_case(given.value);
        if (word == "yes" || word == "true" || word == "1") return true;
        if (word == "no" || word == "false" || word == "0") return false;
        fail(given, "give yes or no");
    }

    [[nodiscard]] std::string name_in(const Assignment& given) const {
        if (given.value.empty() || given.value.size() > group_name_limit ||
            given.value.find_first_of(",=") != std::string::npos) {
            fail(given, fmt::format("give one name, of at most {} characters", group_name_limit));
        }
        return lower_case(given.value);
    }

    void read_setting(const Assignment& given) {
        if (has_key(given, "PoolSize")) {
            config_.pool_size = number(given, 1, most_cpus);
        } else if (has_key(given, "Oversubscription")) {
            config_.oversubscription = yes_or_no(given);
        } else if (has_key(given, "DefaultFactor")) {
            config_.default_factor = number(given, 1, highest_factor);
        } else if (has_key(given, "GroupSortExpr")) {
            sort_ = &given;
            config_.sort_expression = given.value;
        } else {
            fail(given,
                 "under policy=htcondor a line starts with Group, User, PoolSize, "
                 "Oversubscription, DefaultFactor or GroupSortExpr");
        }
        const auto [first, is_new] = setting_lines_.emplace(lower_case(given.key), given.line);
        if (!is_new) fail(given, fmt::format("line {} sets it too; keep one", first->second));
    }

    void read_group(const Record& record) {
        Draft draft = defaults_;
        Group& group = draft.group;
        bool has_quota = false;
        for (const Assignment& given : std::span{record}.subspan(1)) {
            if (has_key(given, "Quota") || has_key(given, "DynamicQuota")) {
                if (std::exchange(has_quota, true))
                    fail(given, "give Quota or DynamicQuota, not both");
                group.is_static = has_key(given, "Quota");
                group.quota = number(given, 0, group.is_static ? most_cpus : 1);
            } else if (has_key(given, "AcceptSurplus")) {
                group.accepts_surplus = yes_or_no(given);
            } else if (has_key(given, "Autoregroup")) {
                group.autoregroup = yes_or_no(given);
            } else if (has_key(given, "Factor")) {
                group.factor = number(given, 1, highest_factor);
            } else if (has_key(given, "Parent")) {
                draft.parent = &given;
            } else {
                fail(given,
                     "a Group line takes Quota, DynamicQuota, AcceptSurplus, Autoregroup, Factor "
                     "and Parent");
            }
        }
        draft.name = &record.front();
        add_group(std::move(draft));
    }

    void add_group(Draft draft) {
        const Assignment& given = *draft.name;
        const std::string account = name_in(given);
        if (account == "default") {
            defaults_ = std::move(draft);
            return;
        }
        if (account == "root" || account == root_group_name) {
            fail(given, "the root gets what the groups leave, and takes no line; remove it");
        }
        if (drafts_.size() > group_limit) {
            fail(given, fmt::format("there are more than {} groups; merge some", group_limit));
        }
        const auto [first, is_new] = drafted_.emplace(account, static_cast<Index>(drafts_.size()));
        if (!is_new) {
            fail(given, fmt::format("line {} has this group too; merge the two",
                                    drafts_[first->second].group.line));
        }
        draft.group.name = given.value;
        draft.group.line = given.line;
        drafts_.push_back(std::move(draft));
    }

    void read_user(const Record& record) {
        UserRule rule{.line = record.front().line};
        std::string account;
        for (const Assignment& given : std::span{record}.subspan(1)) {
            if (has_key(given, "Account")) {
                account = name_in(given);
            } else if (has_key(given, "Factor")) {
                rule.factor = number(given, 1, highest_factor);
            } else if (has_key(given, "Floor")) {
                rule.floor = number(given, 0, most_cpus);
            } else if (has_key(given, "Ceiling")) {
                rule.ceiling = number(given, 0, most_cpus);
            } else {
                fail(given, "a User line takes Account, Factor, Floor and Ceiling");
            }
        }
        if (rule.floor && rule.ceiling && *rule.floor > *rule.ceiling) {
            fail(record.front(), "its Floor is above its Ceiling; lower the Floor");
        }
        const auto [first, is_new] =
            config_.users.emplace(std::pair{name_in(record.front()), account}, rule);
        if (!is_new) {
            fail(record.front(),
                 fmt::format("line {} has this user too; merge the two", first->second.line));
        }
    }

    [[nodiscard]] Index drafted_parent(const Draft& draft) const {
        if (draft.parent != nullptr) {
            const std::string name = name_in(*draft.parent);
            if (name == "root" || name == root_group_name) return 0;
            const auto found = drafted_.find(name);
            if (found == drafted_.end())
                fail(*draft.parent, "there is no such group; add its Group line");
            return found->second;
        }
        const std::string name = lower_case(draft.group.name);
        const std::size_t dot = name.rfind('.');
        if (dot == std::string::npos) return 0;
        const auto found = drafted_.find(name.substr(0, dot));
        if (found == drafted_.end()) {
            fail(*draft.name, fmt::format("its parent {} is no group; add that, or Parent=root",
                                          name.substr(0, dot)));
        }
        return found->second;
    }

    void link_groups() {
        std::vector<Index> parents{no_index};
        for (const Draft& draft : std::span{drafts_}.subspan(1)) {
            parents.push_back(drafted_parent(draft));
        }
        for (Index at = 1; at < parents.size(); ++at) {
            Index above = at;
            for (std::size_t depth = 0; above != 0 && depth < group_depth_limit; ++depth) {
                above = parents[above];
            }
            if (above == 0) continue;
            fail(*drafts_[at].name,
                 fmt::format("its parents form a loop or more than {} levels; correct Parent",
                             group_depth_limit));
        }
        std::vector<Index> places(parents.size());
        for (const Index at : parents_first(parents, 0)) {
            places[at] = static_cast<Index>(config_.groups.size());
            Group& group = config_.groups.emplace_back(std::move(drafts_[at].group));
            if (at == 0) continue;
            group.parent = places[parents[at]];
            config_.groups[group.parent].children.push_back(places[at]);
            config_.groups[0].autoregroup |= group.autoregroup;
            config_.group_by_account.emplace(lower_case(group.name), places[at]);
        }
    }

    void bind_sort_expression() {
        try {
            const Expression expression{config_.sort_expression};
            std::size_t work = 0;
            for (Group& group : config_.groups) group.sort = expression.for_group(group.name, work);
        } catch (const ExpressionError& failure) {
            throw InputError(tables_.file, sort_ != nullptr ? sort_->line : 0,
                             fmt::format("GroupSortExpr: {}", failure.what()));
        }
    }

    const PolicyTables& tables_;
    Config config_;
    Draft defaults_;
    std::vector<Draft> drafts_{{{.name = std::string{root_group_name}, .accepts_surplus = true}}};
    std::unordered_map<std::string, Index> drafted_;
    std::map<std::string, std::size_t> setting_lines_;
    const Assignment* sort_ = nullptr;
};

}  // namespace

Config parse_config(const PolicyTables& tables) {
    return ConfigReader{tables}.read();
}

std::vector<Index> groups_of_tree(const Config& config, const Cluster& cluster) {
    if (config.group_by_account.empty()) return {};
    std::vector<Index> groups(cluster.tree.size(), 0);
    for (Index at = 1; at < groups.size(); ++at) {
        groups[at] = groups[cluster.tree[at].parent];
        if (cluster.tree[at].is_user) continue;
        const auto own = config.group_by_account.find(lower_case(cluster.names[at].account));
        if (own != config.group_by_account.end()) groups[at] = own->second;
    }
    return groups;
}

}  // namespace fairway::htcondor
