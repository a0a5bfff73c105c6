// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacles/partition.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/closest_name.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"
#include "rules/partition_access.hpp"

namespace fairway::why {
namespace {

class PartitionCheck {
public:
    PartitionCheck(const Snapshot& snapshot, const JobRecord& job, const Placement& placement,
                   std::vector<Obstacle>& found)
        : snapshot_(snapshot),
          job_(job),
          placement_(placement),
          partition_(snapshot.cluster.partitions[placement.partition]),
          qos_(placement.qos == no_index ? nullptr : &snapshot.cluster.qos[placement.qos]),
          found_(found) {}

    void run(Seconds time_limit) {
        if (!partition_.up) {
            const auto& rules = partition_.rules;
            add("State", !rules                ? "is down or inactive"
                         : rules->accepts_jobs ? "is down"
                                               : "is inactive")
                .never = false;
        }
        check_time(time_limit);
        if (!partition_.rules) return;
        const PartitionUser user{
            .partition = placement_.partition,
            .qos = placement_.qos,
            .association = job_.job.association,
            .account = job_.account,
            .is_root = job_.user == "root",
            .has_reservation = !job_.reservation.empty(),
            .shape = job_.shape ? &*job_.shape : nullptr,
            .doubt_counts = job_.reason == "AccountNotAllowed" || job_.reason.empty()};
        for (const PartitionRule rule : broken_rules(snapshot_, user)) {
            rule < PartitionRule::min_nodes ? add_access(rule, *partition_.rules)
                                            : add_size(rule, *partition_.rules, *user.shape);
        }
    }

private:
    Obstacle& add(std::string_view setting, std::string_view predicate) {
        return found_.emplace_back(
            Obstacle{.kind = ObstacleKind::partition,
                     .never = true,
                     .text = fmt::format("partition {} {}", partition_.name, predicate),
                     .setting = setting});
    }

    Obstacle& add_bound(std::string_view setting, double limit, double asked, auto words) {
        Obstacle& obstacle = add(setting, fmt::format("has {}={}, and the job asks for {}", setting,
                                                      words(limit), words(asked)));
        obstacle.figures = {{"allowed", limit}, {"asked", asked}};
        return obstacle;
    }

    [[nodiscard]] bool lifts(bool Qos::*flag) const { return qos_ != nullptr && qos_->*flag; }

    void check_time(Seconds time_limit) {
        // Backfill cuts a job down to its --time-min.
        const Seconds asked = job_.least_time > Seconds{0} ? job_.least_time : time_limit;
        if (asked <= partition_.max_time || lifts(&Qos::lifts_max_time)) return;
        const auto words = [](double seconds) {
            const Seconds span{static_cast<std::int64_t>(seconds)};
            return span >= unlimited_time ? "unlimited time" : in_words(span);
        };
        add_bound("MaxTime", in_seconds(partition_.max_time), in_seconds(asked), words).changes = {
            {.time_limit = partition_.max_time}};
    }

    void shut_out(std::string_view setting, std::string_view noun, std::string_view name,
                  const std::vector<std::string>& list) {
        add(setting,
            fmt::format("does not admit {} {} ({}={})", noun, name, setting, fmt::join(list, ",")));
    }

    void add_access(PartitionRule rule, const PartitionRules& rules) {
        const std::string_view qos = qos_ != nullptr ? std::string_view{qos_->name} : "";
        switch (rule) {
            case PartitionRule::requires_reservation:
                add("ReqResv", "takes only jobs that have a reservation (ReqResv=YES)");
                return;
            case PartitionRule::root_only:
                add("RootOnly", "runs only root's jobs (RootOnly=YES)");
                return;
            case PartitionRule::deny_accounts:
                return shut_out("DenyAccounts", "account", job_.account, rules.deny_accounts);
            case PartitionRule::allow_accounts:
                return shut_out("AllowAccounts", "account", job_.account, rules.allow_accounts);
            case PartitionRule::deny_qos: return shut_out("DenyQos", "QOS", qos, rules.deny_qos);
            default: return shut_out("AllowQos", "QOS", qos, rules.allow_qos);
        }
    }

    void add_size(PartitionRule rule, const PartitionRules& rules, const JobShape& shape) {
        const auto plain = [](double count) { return grouped(count); };
        if (rule == PartitionRule::min_nodes) {
            add_bound("MinNodes", rules.min_nodes, shape.min_nodes, plain);
        } else if (rule == PartitionRule::max_nodes) {
            add_bound("MaxNodes", rules.max_nodes.value_or(0), most_nodes_asked(shape), plain)
                .changes = {{.nodes = rules.max_nodes}};
        } else if (rules.max_memory && shape.memory) {
            add_bound("MaxMemPerNode", static_cast<double>(rules.max_memory->mb),
                      static_cast<double>(shape.memory->mb),
                      [](double mb) { return grouped(mb) + "M"; })
                .changes = {{.memory_per_node_mb = rules.max_memory->mb}};
        }
    }

    const Snapshot& snapshot_;
    const JobRecord& job_;
    const Placement& placement_;
    const Partition& partition_;
    const Qos* qos_;
    std::vector<Obstacle>& found_;
};

}  // namespace

void add_partition_obstacles(const Snapshot& snapshot, const JobRecord& job,
                             const Placement& placement, Seconds time_limit,
                             std::vector<Obstacle>& found) {
    if (placement.partition == no_index) return;
    PartitionCheck{snapshot, job, placement, found}.run(time_limit);
}

void add_qos_obstacle(const Cluster& cluster, const JobRecord& job, std::vector<Obstacle>& found) {
    // An operator may give a job any QOS, so the lists alone prove nothing.
    if (job.reason != "InvalidQOS" || job.job.qos == no_index) return;
    const auto access = cluster.access.find(job.job.association);
    const std::string& qos = cluster.qos[job.job.qos].name;
    if (access == cluster.access.end() || !access->second.qos || is_among(qos, *access->second.qos))
        return;
    found.push_back({.kind = ObstacleKind::partition,
                     .never = true,
                     .text = fmt::format("{} may no longer use QOS {}",
                                         association_label(cluster, job.job.association), qos),
                     .setting = "QOS"});
}

std::string GroupAccess::doubt(const JobRecord& job, const Placement& placement) {
    // Slurm accepts a job if any one of its partitions admits it.
    const auto is_proof = [](const JobRecord& each) {
        return each.placements.size() < 2 && each.reason != "PartitionConfig";
    };
    if (is_proof(job) || placement.partition == no_index || job.user == "root") return {};
    const Cluster& cluster = snapshot_.cluster;
    const Partition& partition = cluster.partitions[placement.partition];
    if (!partition.rules || partition.rules->allow_groups.empty()) return {};
    const std::vector<std::string>& allowed = partition.rules->allow_groups;
    const auto own = cluster.groups.find(job.job.group_id);
    if (own != cluster.groups.end() && is_among(own->second, allowed)) return {};
    if (!admitted_) {
        admitted_.emplace();
        for (const JobRecord& each : snapshot_.jobs) {
            if (is_proof(each)) admitted_->emplace(each.user, each.job.partition);
        }
    }
    if (job.placements.size() > 1 && admitted_->contains({job.user, placement.partition}))
        return {};
    return fmt::format("partition {} has AllowGroups={}, and 'id {}' shows whether {} is a member",
                       partition.name, fmt::join(allowed, ","), job.user, job.user);
}

}  // namespace fairway::why
