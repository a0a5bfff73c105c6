// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <fmt/format.h>

#include <set>
#include <unordered_set>
#include <utility>

#include "config/assignments.hpp"
#include "model/site_view.hpp"

namespace fairway {

/// A note may be meant, or cannot be settled from what was seen; it does not fail the check.
enum class Severity : std::uint8_t { note, warning, error };

[[nodiscard]] std::string_view name_of(Severity severity);

struct LintRule {
    std::string_view name;
    Severity severity = Severity::warning;
    std::string_view summary;
};

struct Finding {
    Origin origin;
    std::string_view rule;
    Severity severity = Severity::warning;
    /// What happens, and the cure.
    std::string message;
};

/// What the checks share: the site, where its parts were written, and the findings so far.
class Review {
public:
    Review(const SiteView& view, std::span<const LintRule> rules)
        : site(view), cluster(view.snapshot.cluster), settings(cluster.settings), rules_(rules) {}

    const SiteView& site;
    const Cluster& cluster;
    const Settings& settings;
    std::vector<Finding> findings;
    /// The files and lines that hold a value which Slurm refuses.
    std::set<std::pair<std::string, std::size_t>> refused;

    /// `rule` is the name of one of the general rules, or of the policy's own.
    template <typename... Values>
    Finding& report(std::string_view rule, const Origin& origin,
                    fmt::format_string<Values...> message, Values&&... values) {
        return add(rule, origin, fmt::format(message, std::forward<Values>(values)...));
    }

    /// The value of a cluster-wide setting; empty if it has none.
    [[nodiscard]] std::string_view value(std::string_view key) const;

    /// Whether the source would show `key` if the site set it, and its value could be read.
    [[nodiscard]] bool knows(std::string_view key) const;

    [[nodiscard]] bool sets_any_weight() const;

    /// Whether every weight is known to be 0, so that multifactor keeps the order of submission.
    [[nodiscard]] bool has_no_weight() const;

    /// False only if fair share is known to have no weight in force.
    [[nodiscard]] bool may_weigh_fair_share() const;

    /// Whether the partitions' tiers decide which jobs preempt or suspend which.
    [[nodiscard]] bool preempts_by_tier() const;

    /// Whether `Priority=` on a partition can only be there for its tier.
    [[nodiscard]] bool tiers_are_meant() const;

    /// Where `key` is set; failing that, where the plugin is chosen.
    [[nodiscard]] Origin at(std::string_view key) const;
    /// Where a partition has `key`; failing that, where its line starts.
    [[nodiscard]] Origin at(const Partition& partition, std::string_view key) const;
    [[nodiscard]] Origin at(const Qos& qos) const;
    [[nodiscard]] Origin at_association(Index association) const;
    [[nodiscard]] Origin in_policy_file(std::size_t line) const;

    /// Null if the partition's line is not at hand, or lacks `key`.
    [[nodiscard]] const Written* written(const Partition& partition, std::string_view key) const;

    /// Such as "account 'lab'" or "user 'ana' in 'lab'".
    [[nodiscard]] std::string name_of_association(Index association) const;

    /// Calls `visit(limits, owner, origin, qos)` for each association and QOS; `qos` may be null.
    template <typename Visit>
    void for_each_limits(Visit visit) const {
        for (const auto& [association, limits] : cluster.limits) {
            visit(limits, name_of_association(association), at_association(association),
                  static_cast<const Qos*>(nullptr));
        }
        for (const Qos& qos : cluster.qos)
            visit(qos.limits, "QOS '" + qos.name + "'", at(qos), &qos);
    }

private:
    Finding& add(std::string_view rule, Origin origin, std::string message);

    std::span<const LintRule> rules_;
};

/// The names of one kind that the cluster has, to check those in fairway.conf against.
class KnownNames {
public:
    enum class Kind : std::uint8_t { user, account, partition };

    KnownNames(Review& review, Kind kind);

    /// Reports `name` unless it is known. All names pass if the cluster's were not seen.
    bool check(const std::string& name, std::size_t line);

private:
    /// Slurm keeps users and accounts in lower case, but tells partitions apart by letter case.
    [[nodiscard]] std::string key(const std::string& name) const;

    Review* review_;
    Kind kind_;
    std::unordered_set<std::string> keys_;
    std::vector<std::string> names_;
    std::size_t misses_ = 0;
};

}  // namespace fairway
