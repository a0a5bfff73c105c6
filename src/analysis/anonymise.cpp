// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/anonymise.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "config/slurm_settings.hpp"
#include "model/input_error.hpp"
#include "model/text.hpp"
#include "policy/policy.hpp"

namespace fairway {
namespace anonymous {
namespace {

/// Numbers the names of one kind in the order in which they are met.
class Aliases {
public:
    /// `kept` is the name that every cluster has.
    explicit Aliases(std::string stem, const std::string& kept = "") : stem_(std::move(stem)) {
        given_[kept] = kept;
    }

    [[nodiscard]] bool knows(std::string_view name) const {
        return given_.contains(lower_case(name));
    }

    /// Dots stay, since HTCondor's groups find their parents by them.
    [[nodiscard]] std::string operator()(std::string_view name) {
        constexpr std::size_t deepest = 64;
        std::string alias;
        std::size_t end = 0;
        for (std::size_t depth = 0; end < name.size(); ++depth) {
            end = depth < deepest ? std::min(name.find('.', end + 1), name.size()) : name.size();
            const auto [found, is_new] = given_.try_emplace(lower_case(name.substr(0, end)));
            if (is_new) {
                found->second = alias + (depth > 0 ? "." : "") + stem_ + std::to_string(++count_);
            }
            alias = found->second;
        }
        return alias;
    }

    void replace(std::string& name) { name = (*this)(name); }

    void replace_list(std::string& names) {
        std::string result;
        for (const std::string_view name : split(names, ','))
            result += (*this)(trimmed(name)) + ",";
        names = result.substr(0, result.size() - 1);
    }

private:
    std::string stem_;
    std::unordered_map<std::string, std::string> given_;
    std::size_t count_ = 0;
};

bool is_harmless_setting(std::string_view key) {
    static const std::vector<std::string> keys = [] {
        std::vector<std::string> all = priority_setting_names();
        all.insert(all.end(),
                   {"AccountingStorageEnforce", "AccountingStorageTRES", "AccountingStorageType",
                    "PreemptMode", "PreemptType", "PriorityType", "PrivateData",
                    "SchedulerParameters", "SchedulerType", "SelectType", "SelectTypeParameters"});
        return all;
    }();
    return std::any_of(keys.begin(), keys.end(),
                       [&](const std::string& known) { return equal_ignoring_case(key, known); });
}

class Anonymiser {
public:
    explicit Anonymiser(Snapshot& snapshot) : snapshot_(snapshot), cluster_(snapshot.cluster) {}

    void run() {
        // Only a file that the policy accepts is known to have no name under another key.
        const bool tables_understood = policy_reads_tables();
        rename_cluster();
        for (JobRecord& job : snapshot_.jobs) rename_job(job);
        std::map<std::uint32_t, std::string> groups;
        for (const auto& [id, name] : cluster_.groups) {
            groups[renumbered(group_ids_, id)] = groups_(name);
        }
        cluster_.groups = std::move(groups);
        users_.replace(snapshot_.caller);
        std::erase_if(snapshot_.config,
                      [](auto& entry) { return !is_harmless_setting(entry.key); });
        snapshot_.policy_state.clear();
        if (!tables_understood || !rename_in_tables()) {
            snapshot_.has_tables = snapshot_.has_tables && cluster_.tables.records.empty();
            cluster_.tables = {};
        }
        restate_unseen();
    }

private:
    [[nodiscard]] bool policy_reads_tables() const {
        if (cluster_.settings.parameters.policy == PolicyName::multifactor) return false;
        try {
            return make_policy(cluster_) != nullptr;
        } catch (const InputError&) {
            return false;
        }
    }

    static std::uint32_t renumbered(std::map<std::uint32_t, std::uint32_t>& ids, std::uint32_t id) {
        return ids.try_emplace(id, static_cast<std::uint32_t>(ids.size() + 1)).first->second;
    }

    void rename_cluster() {
        if (!cluster_.name.empty()) cluster_.name = "cluster";
        for (Partition& partition : cluster_.partitions) partitions_.replace(partition.name);
        for (Qos& qos : cluster_.qos) qos_.replace(qos.name);
        for (Qos& qos : cluster_.qos) {
            for (std::string& victim : qos.preempts) qos_.replace(victim);
        }
        for (AssociationName& name : cluster_.names) {
            accounts_.replace(name.account);
            users_.replace(name.user);
            partitions_.replace(name.partition);
        }
    }

    void rename_job(JobRecord& job) {
        job.name.clear();
        users_.replace(job.user);
        accounts_.replace(job.account);
        reservations_.replace_list(job.reservation);
        job.job.user_id = renumbered(user_ids_, job.job.user_id);
        job.job.group_id = renumbered(group_ids_, job.job.group_id);
    }

    /// False if a name would remain.
    [[nodiscard]] bool rename_in_tables() {
        cluster_.tables.file = "fairway.conf";
        Assignment* sort_expression = nullptr;
        for (Record& record : cluster_.tables.records) {
            for (Assignment& given : record) {
                if (equal_ignoring_case(given.key, "GroupSortExpr")) sort_expression = &given;
                if (Aliases* const aliases = aliases_for(given))
                    rename_value(*aliases, given.value);
            }
        }
        return sort_expression == nullptr || rename_in_expression(sort_expression->value);
    }

    [[nodiscard]] Aliases* aliases_for(const Assignment& given) {
        const std::string key = lower_case(given.key);
        const bool is_maui = cluster_.settings.parameters.policy == PolicyName::maui;
        if (equal_ignoring_case(given.value, "DEFAULT") || given.value == "<none>") return nullptr;
        if (key == "user") return &users_;
        if (key == "group") return is_maui ? &groups_ : &accounts_;
        if (key == "account" || key == "parent") return &accounts_;
        if (key == "class" || key == "partition") return &partitions_;
        return key == "qos" || key == "qdef" || key == "qlist" ? &qos_ : nullptr;
    }

    /// A QList may end in & or ^, and may have Maui's DEFAULT among its names.
    static void rename_value(Aliases& aliases, std::string& value) {
        const std::size_t end = value.find_last_not_of("&^") + 1;
        std::string result;
        for (const std::string_view name : split(std::string_view{value}.substr(0, end), ',')) {
            result += (equal_ignoring_case(name, "DEFAULT") ? "DEFAULT" : aliases(name)) + ",";
        }
        value = result.substr(0, result.size() - 1) + value.substr(end);
    }

    /// Whole names in quotes can be replaced. A pattern or part of a name cannot.
    [[nodiscard]] bool rename_in_expression(std::string& expression) {
        std::string result;
        bool quoted = false;
        for (const std::string_view piece : split(expression, '"')) {
            if (quoted && !accounts_.knows(piece)) return false;
            result += quoted ? '"' + accounts_(piece) + '"' : std::string{piece};
            quoted = !quoted;
        }
        expression = std::move(result);
        return true;
    }

    /// The source's own sentences can quote names and paths.
    void restate_unseen() {
        const std::array gaps{std::pair{snapshot_.whole_tree, "some associations"},
                              std::pair{snapshot_.whole_queue, "some jobs"},
                              std::pair{snapshot_.has_tables, "fairway.conf"}};
        std::erase_if(snapshot_.unseen,
                      [](auto& text) { return !text.starts_with("PrivateData"); });
        if (!snapshot_.unseen.empty() && snapshot_.has_tables) return;
        for (const auto& [present, part] : gaps) {
            if (!present)
                snapshot_.unseen.push_back(std::string{"The snapshot lacks "} + part + ".");
        }
    }

    Snapshot& snapshot_;
    Cluster& cluster_;
    Aliases users_{"user", "root"};
    Aliases accounts_{"account", "root"};
    Aliases groups_{"group"};
    Aliases partitions_{"partition"};
    Aliases qos_{"qos", "normal"};
    Aliases reservations_{"reservation"};
    std::map<std::uint32_t, std::uint32_t> user_ids_;
    std::map<std::uint32_t, std::uint32_t> group_ids_;
};

}  // namespace
}  // namespace anonymous

void anonymise(Snapshot& snapshot) {
    anonymous::Anonymiser{snapshot}.run();
}

}  // namespace fairway
