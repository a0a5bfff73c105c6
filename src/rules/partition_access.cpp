// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/partition_access.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/closest_name.hpp"

namespace fairway {
namespace {

class AccessCheck {
public:
    AccessCheck(const Snapshot& snapshot, const PartitionRules& rules, const PartitionUser& user)
        : snapshot_(snapshot),
          rules_(rules),
          user_(user),
          qos_(user.qos == no_index ? nullptr : &snapshot.cluster.qos[user.qos]) {}

    std::vector<PartitionRule> run() && {
        check(PartitionRule::requires_reservation,
              rules_.requires_reservation && !user_.has_reservation);
        check(PartitionRule::root_only, rules_.root_only && !user_.is_root);
        check_account();
        if (qos_ != nullptr && rules_.allow_qos.empty()) {
            check(PartitionRule::deny_qos, is_among(qos_->name, rules_.deny_qos));
        } else if (qos_ != nullptr) {
            check(PartitionRule::allow_qos, !is_among(qos_->name, rules_.allow_qos));
        }
        if (user_.shape != nullptr) check_size(*user_.shape);
        return std::move(broken_);
    }

private:
    void check(PartitionRule rule, bool is_broken) {
        if (is_broken) broken_.push_back(rule);
    }

    [[nodiscard]] bool lifts(bool Qos::*flag) const { return qos_ != nullptr && qos_->*flag; }

    /// From Slurm 23.02, an account in a partition's list stands for those below it too.
    [[nodiscard]] bool lists_descendants() const {
        return snapshot_.slurm_version.empty() || snapshot_.slurm_version >= "23";
    }

    [[nodiscard]] bool lists_account(const std::vector<std::string>& list) const {
        if (is_among(user_.account, list)) return true;
        if (!lists_descendants()) return false;
        const Cluster& cluster = snapshot_.cluster;
        for (Index at = user_.association; at != no_index; at = cluster.tree[at].parent) {
            if (is_among(cluster.names[at].account, list)) return true;
        }
        return false;
    }

    void check_account() {
        if (rules_.allow_accounts.empty()) {
            check(PartitionRule::deny_accounts,
                  !rules_.deny_accounts.empty() && lists_account(rules_.deny_accounts));
            return;
        }
        const bool is_sure = snapshot_.implied.empty() || !lists_descendants();
        check(PartitionRule::allow_accounts, !user_.account.empty() &&
                                                 !lists_account(rules_.allow_accounts) &&
                                                 (is_sure || user_.doubt_counts));
    }

    void check_size(const JobShape& shape) {
        // A job that names no number of nodes is given MinNodes of them.
        check(PartitionRule::min_nodes, shape.max_nodes > 0 && shape.min_nodes < rules_.min_nodes &&
                                            !lifts(&Qos::lifts_min_nodes));
        check(PartitionRule::max_nodes, rules_.max_nodes &&
                                            most_nodes_asked(shape) > *rules_.max_nodes &&
                                            !lifts(&Qos::lifts_max_nodes));
        // Slurm meets MaxMemPerCPU by giving the job more CPUs.
        const auto per_node = [](const std::optional<MemoryRequest>& memory) {
            return memory && memory->per == MemoryPer::node ? memory->mb : 0;
        };
        const std::uint64_t allowed = per_node(rules_.max_memory);
        check(PartitionRule::max_memory, allowed > 0 && per_node(shape.memory) > allowed);
    }

    const Snapshot& snapshot_;
    const PartitionRules& rules_;
    const PartitionUser& user_;
    const Qos* qos_;
    std::vector<PartitionRule> broken_;
};

}  // namespace

std::vector<PartitionRule> broken_rules(const Snapshot& snapshot, const PartitionUser& user) {
    const std::optional<PartitionRules>& rules = snapshot.cluster.partitions[user.partition].rules;
    if (!rules) return {};
    return AccessCheck{snapshot, *rules, user}.run();
}

std::uint32_t most_nodes_asked(const JobShape& shape) {
    return std::max(shape.min_nodes, shape.max_nodes_may_be_estimate ? 0 : shape.max_nodes);
}

}  // namespace fairway
