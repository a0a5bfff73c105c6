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

double number(const Field& given, double least, double most) {
    const auto value = parse_number<double>(given.text());
    if (!value || *value < least || *value > most) {
        given.refuse(fmt::format("give a number from {} to {}", least, most));
    }
    return *value;
}

bool yes_or_no(const Field& given) {
    const std::string word = lower_case(given.text());
    if (word == "yes" || word == "true" || word == "1") return true;
    if (word == "no" || word == "false" || word == "0") return false;
    given.refuse("give yes or no");
}

std::string name_in(const Field& given) {
    if (given.text().empty() || given.text().size() > group_name_limit ||
        given.text().find_first_of(",=") != std::string::npos) {
        given.refuse(fmt::format("give one name, of at most {} characters", group_name_limit));
    }
    return lower_case(given.text());
}

class ConfigReader {
public:
    explicit ConfigReader(const PolicyTables& tables) : tables_(tables) {}

    Config read() && {
        for (const Record& record : tables_.records) {
            std::set<std::string> keys;
            std::vector<Field> fields;
            for (const Assignment& given : record) {
                const Field& field = fields.emplace_back(tables_.file, given);
                if (!keys.insert(lower_case(given.key)).second)
                    field.refuse("the key is on this line twice; keep one");
            }
            if (fields[0].is("Group")) {
                read_group(fields);
            } else if (fields[0].is("User")) {
                read_user(fields);
            } else {
                for (const Assignment& setting : record) read_setting(setting);
            }
        }
        link_groups();
        bind_sort_expression();
        return std::move(config_);
    }

private:
    struct Draft {
        Group group;
        /// The Group= that names it; empty for the root.
        std::optional<Field> name;
        std::optional<Field> parent;
    };

    void read_setting(const Assignment& setting) {
        const Field given{tables_.file, setting};
        if (given.is("PoolSize")) {
            config_.pool_size = number(given, 1, most_cpus);
        } else if (given.is("Oversubscription")) {
            config_.oversubscription = yes_or_no(given);
        } else if (given.is("DefaultFactor")) {
            config_.default_factor = number(given, 1, highest_factor);
        } else if (given.is("GroupSortExpr")) {
            sort_line_ = given.line();
            config_.sort_expression = given.text();
        } else {
            given.refuse(
                "under policy=htcondor a line starts with Group, User, PoolSize, "
                "Oversubscription, DefaultFactor or GroupSortExpr");
        }
        const auto [first, is_new] = setting_lines_.emplace(lower_case(setting.key), given.line());
        if (!is_new) given.refuse(fmt::format("line {} sets it too; keep one", first->second));
    }

    void read_group(std::span<const Field> fields) {
        Draft draft = defaults_;
        Group& group = draft.group;
        bool has_quota = false;
        for (const Field& given : fields.subspan(1)) {
            if (given.is("Quota") || given.is("DynamicQuota")) {
                if (std::exchange(has_quota, true))
                    given.refuse("give Quota or DynamicQuota, not both");
                group.is_static = given.is("Quota");
                group.quota = number(given, 0, group.is_static ? most_cpus : 1);
            } else if (given.is("AcceptSurplus")) {
                group.accepts_surplus = yes_or_no(given);
            } else if (given.is("Autoregroup")) {
                group.autoregroup = yes_or_no(given);
            } else if (given.is("Factor")) {
                group.factor = number(given, 1, highest_factor);
            } else if (given.is("Parent")) {
                draft.parent = given;
            } else {
                given.refuse(
                    "a Group line takes Quota, DynamicQuota, AcceptSurplus, Autoregroup, Factor "
                    "and Parent");
            }
        }
        draft.name = fields[0];
        add_group(fields[0], std::move(draft));
    }

    void add_group(const Field& given, Draft draft) {
        const std::string account = name_in(given);
        if (account == "default") {
            defaults_ = std::move(draft);
            return;
        }
        if (account == "root" || account == root_group_name) {
            given.refuse("the root gets what the groups leave, and takes no line; remove it");
        }
        if (drafts_.size() > group_limit) {
            given.refuse(fmt::format("there are more than {} groups; merge some", group_limit));
        }
        const auto [first, is_new] = drafted_.emplace(account, static_cast<Index>(drafts_.size()));
        if (!is_new) {
            given.refuse(fmt::format("line {} has this group too; merge the two",
                                     drafts_[first->second].group.line));
        }
        draft.group.name = given.text();
        draft.group.line = given.line();
        drafts_.push_back(std::move(draft));
    }

    void read_user(std::span<const Field> fields) {
        UserRule rule{.line = fields[0].line()};
        std::string account;
        for (const Field& given : fields.subspan(1)) {
            if (given.is("Account")) {
                account = name_in(given);
            } else if (given.is("Factor")) {
                rule.factor = number(given, 1, highest_factor);
            } else if (given.is("Floor")) {
                rule.floor = number(given, 0, most_cpus);
            } else if (given.is("Ceiling")) {
                rule.ceiling = number(given, 0, most_cpus);
            } else {
                given.refuse("a User line takes Account, Factor, Floor and Ceiling");
            }
        }
        if (rule.floor && rule.ceiling && *rule.floor > *rule.ceiling) {
            fields[0].refuse("its Floor is above its Ceiling; lower the Floor");
        }
        const auto [first, is_new] =
            config_.users.emplace(std::pair{name_in(fields[0]), account}, rule);
        if (!is_new) {
            fields[0].refuse(
                fmt::format("line {} has this user too; merge the two", first->second.line));
        }
    }

    [[nodiscard]] Index drafted_parent(const Draft& draft) const {
        if (draft.parent) {
            const std::string name = name_in(*draft.parent);
            if (name == "root" || name == root_group_name) return 0;
            const auto found = drafted_.find(name);
            if (found == drafted_.end())
                draft.parent->refuse("there is no such group; add its Group line");
            return found->second;
        }
        const std::string name = lower_case(draft.group.name);
        const std::size_t dot = name.rfind('.');
        if (dot == std::string::npos) return 0;
        const auto found = drafted_.find(name.substr(0, dot));
        if (found == drafted_.end()) {
            draft.name.value().refuse(fmt::format(
                "its parent {} is no group; add that, or Parent=root", name.substr(0, dot)));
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
            drafts_[at].name.value().refuse(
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
            throw InputError(tables_.file, sort_line_,
                             fmt::format("GroupSortExpr: {}", failure.what()));
        }
    }

    const PolicyTables& tables_;
    Config config_;
    Draft defaults_;
    std::vector<Draft> drafts_{{{.name = std::string{root_group_name}, .accepts_surplus = true}}};
    std::unordered_map<std::string, Index> drafted_;
    std::map<std::string, std::size_t> setting_lines_;
    std::size_t sort_line_ = 0;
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
