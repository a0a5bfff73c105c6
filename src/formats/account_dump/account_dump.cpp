// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/account_dump/account_dump.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "config/assignments.hpp"
#include "config/slurm_values.hpp"
#include "formats/account_dump/line.hpp"
#include "model/limit_kinds.hpp"

namespace fairway {
namespace {

struct DumpedAssociation {
    Association figures;
    AssociationName name;
    Index default_qos = no_index;
    bool is_default = false;
    /// Null for the many that have none.
    std::unique_ptr<Limits> limits;
    std::size_t line = 0;
};

class DumpReader {
public:
    explicit DumpReader(std::string file) : file_(std::move(file)) {
        associations_.push_back({.name = {.account = "root"}});
        accounts_["root"] = 0;
    }

    void read(const DumpLine& line, std::size_t number) {
        line_ = number;
        const std::string name = lower_case(line.name);
        switch (line.object) {
            case DumpObject::qos: read_qos(name, line); break;
            case DumpObject::cluster: read_cluster(name, line); break;
            case DumpObject::parent: choose_parent(name); break;
            case DumpObject::account: read_association(account_named(name), line); break;
            case DumpObject::user: read_association(user_of(line), line); break;
        }
    }

    AccountDump finish() && {
        std::vector<Index> parents;
        parents.reserve(associations_.size());
        for (const auto& association : associations_) parents.push_back(association.figures.parent);
        std::vector<Index> positions(parents.size());
        Cluster& cluster = dump_.cluster;
        for (const Index read_as : parents_first(parents, 0)) {
            DumpedAssociation& association = associations_[read_as];
            positions[read_as] = static_cast<Index>(cluster.tree.size());
            if (read_as != 0) association.figures.parent = positions[parents[read_as]];
            if (association.limits)
                cluster.limits[positions[read_as]] = std::move(*association.limits);
            cluster.tree.push_back(association.figures);
            cluster.names.push_back(std::move(association.name));
            add_access(association, positions[read_as]);
            dump_.origins.associations.push_back({file_, association.line});
        }
        return std::move(dump_);
    }

private:
    void add_access(const DumpedAssociation& association, Index position) {
        const bool has_qos = association.default_qos != no_index;
        if (!association.figures.is_user || !(has_qos || association.is_default)) return;
        dump_.cluster.access[position] = {
            .is_default = association.is_default,
            .default_qos = has_qos ? dump_.cluster.qos[association.default_qos].name : ""};
    }

    /// Calls `use` for each known option, naming the option in what it throws.
    template <typename Use>
    void for_each_option(const DumpLine& line, Use use) {
        for (const DumpOption& option : line.options) {
            if (!option.known) {
                dump_.unknown_options.push_back({option.key, option.value, {file_, line_}});
                continue;
            }
            try {
                use(option);
            } catch (const std::invalid_argument& failure) {
                throw std::invalid_argument(option.key + ": " + failure.what());
            }
        }
    }

    Index qos_named(std::string_view name) {
        std::vector<Qos>& all = dump_.cluster.qos;
        const auto [found, added] =
            qos_.try_emplace(lower_case(name), static_cast<Index>(all.size()));
        if (added) all.push_back({.name = found->first, .defined = false});
        if (name.size() > longest_dumped_name) {
            throw std::invalid_argument(excerpt(name) + " is too long for a name");
        }
        if (all.size() > most_dumped_qos) {
            throw std::invalid_argument("more than " + std::to_string(most_dumped_qos) + " QOS");
        }
        return found->second;
    }

    void read_qos(const std::string& name, const DumpLine& line) {
        const Index position = qos_named(name);
        Qos& qos = dump_.cluster.qos[position];
        qos.defined = true;
        dump_.origins.qos[name] = {file_, line_};
        for_each_option(line, [&](const DumpOption& option) {
            apply_qos_option(option, qos);
            if (option.key == "preemptmode" && list_has(option.value, "within")) {
                dump_.preempt_within.push_back(position);
            }
        });
        add_limited_tres(qos.limits, dump_.cluster.tres);
    }

    void read_cluster(const std::string& name, const DumpLine& line) {
        if (!dump_.cluster.name.empty()) {
            throw std::invalid_argument("a second cluster; give each cluster a file of its own");
        }
        dump_.cluster.name = name;
        read_association(0, line);
    }

    void choose_parent(const std::string& name) {
        const auto found = accounts_.find(name);
        if (found == accounts_.end()) {
            throw std::invalid_argument("the parent " + excerpt(name) +
                                        " is not an account yet; add its 'Account -' line above");
        }
        parent_ = found->second;
    }

    Index add_association(AssociationName name) {
        if (associations_.size() == most_dumped_associations) {
            throw std::invalid_argument("more than " + std::to_string(most_dumped_associations) +
                                        " associations");
        }
        const DumpedAssociation& parent = associations_[parent_];
        const bool is_user = !name.user.empty();
        DumpedAssociation child{
            .figures = {.parent = parent_, .is_user = is_user, .priority = parent.figures.priority},
            .name = std::move(name),
            .default_qos = parent.default_qos};
        associations_.push_back(std::move(child));
        return static_cast<Index>(associations_.size() - 1);
    }

    Index account_named(const std::string& name) {
        const auto found = accounts_.find(name);
        if (found == accounts_.end()) return accounts_[name] = add_association({.account = name});
        const DumpedAssociation& earlier = associations_[found->second];
        if (found->second != 0 && earlier.figures.parent != parent_) {
            throw std::invalid_argument("the account " + excerpt(name) +
                                        " has another parent on line " +
                                        std::to_string(earlier.line) + "; keep one of the two");
        }
        return found->second;
    }

    Index user_of(const DumpLine& line) {
        AssociationName name{.account = associations_[parent_].name.account, .user = line.name};
        for (const DumpOption& option : line.options) {
            if (option.key == "partition") name.partition = option.value;
        }
        const std::string key = std::to_string(parent_) + '\n' + name.user + '\n' + name.partition;
        const auto found = users_.find(key);
        return found != users_.end() ? found->second
                                     : users_[key] = add_association(std::move(name));
    }

    void read_association(Index position, const DumpLine& line) {
        DumpedAssociation& association = associations_[position];
        Association& figures = association.figures;
        association.line = line_;
        Limits limits = association.limits ? std::move(*association.limits) : Limits{};
        for_each_option(line, [&](const DumpOption& option) {
            const std::string& key = option.key;
            apply_association_option(option, figures);
            if (key == "defaultqos" && option.value != "-1") {
                association.default_qos = qos_named(option.value);
            }
            if (key == "defaultaccount") {
                association.is_default =
                    equal_ignoring_case(option.value, association.name.account);
            }
            if (key == "qoslevel") {
                for (const auto entry : list_entries(option.value)) {
                    const bool has_sign = entry.starts_with('+') || entry.starts_with('-');
                    qos_named(entry.substr(has_sign ? 1 : 0));
                }
            }
            apply_dump_limit(option, limits);
        });
        add_limited_tres(limits, dump_.cluster.tres);
        association.limits =
            limits_anything(limits) ? std::make_unique<Limits>(std::move(limits)) : nullptr;
    }

    std::string file_;
    std::size_t line_ = 0;
    AccountDump dump_;
    std::vector<DumpedAssociation> associations_;
    Index parent_ = 0;
    std::unordered_map<std::string, Index> accounts_;
    std::unordered_map<std::string, Index> users_;
    std::unordered_map<std::string, Index> qos_;
};

}  // namespace

bool looks_like_account_dump(std::string_view text) {
    const auto lines = split(text, '\n');
    return std::any_of(lines.begin(), lines.end(), [](std::string_view line) {
        return dump_object(line) && line.find_first_of(" \t", line.find('-')) == line.find('-') + 1;
    });
}

AccountDump parse_account_dump(std::string_view text, const std::string& file) {
    if (!looks_like_account_dump(text)) {
        throw InputError(
            file, 0,
            "no 'Cluster -' or 'Account -' line; write the file with 'sacctmgr dump CLUSTER'");
    }
    DumpReader reader{file};
    std::size_t number = 0;
    for (const std::string_view whole_line : split(text, '\n')) {
        ++number;
        const std::string_view line = trimmed(whole_line);
        if (line.empty() || line.starts_with('#')) continue;
        try {
            reader.read(parse_dump_line(line), number);
        } catch (const std::invalid_argument& failure) {
            throw InputError(file, number, failure.what());
        }
    }
    return std::move(reader).finish();
}

}  // namespace fairway
