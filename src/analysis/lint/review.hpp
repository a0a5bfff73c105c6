// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "analysis/lint/lint.hpp"

namespace fairway::lint {

/// The last setting of `key`, in any letter case, or null.
[[nodiscard]] const Written* last_written(const std::vector<Written>& settings,
                                          std::string_view key);

/// What the checks share: the site, where its parts were written, and the findings so far.
class Review {
public:
    explicit Review(const SiteView& view)
        : site(view), cluster(view.snapshot.cluster), settings(cluster.settings) {}

    const SiteView& site;
    const Cluster& cluster;
    const Settings& settings;
    std::vector<Finding> findings;

    /// `rule` is the name of one of `rules()`.
    template <typename... Values>
    Finding& report(std::string_view rule, const Origin& origin,
                    fmt::format_string<Values...> message, Values&&... values) {
        return add(rule, origin, fmt::format(message, std::forward<Values>(values)...));
    }

    /// The value of a cluster-wide setting; empty if it has none.
    [[nodiscard]] std::string_view value(std::string_view key) const;

    /// Whether the source would show `key` if the site set it.
    [[nodiscard]] bool knows(std::string_view key) const;

    [[nodiscard]] bool sets_any_weight() const;

    /// Whether fair share decides anything under the multifactor policy.
    [[nodiscard]] bool weighs_fair_share() const;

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
};

/// Keys and values as they were written.
void check_spelling(Review& review);
/// Whether the plugin reads the settings at all. False if no further check of them makes sense.
[[nodiscard]] bool check_plugin(Review& review);
/// The multifactor policy's weights.
void check_weights(Review& review);
/// Decay and billing.
void check_usage(Review& review);
/// Shares and limits.
void check_accounts(Review& review);
/// What else in Slurm reads or overrides a priority.
void check_scheduler(Review& review);
/// fairway.conf.
void check_policy_file(Review& review);

}  // namespace fairway::lint
