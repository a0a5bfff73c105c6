// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lint/review.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <tuple>

#include "base/text.hpp"
#include "config/assignments.hpp"
#include "rules/in_force.hpp"

namespace fairway::lint {

const Written* last_written(const std::vector<Written>& settings, std::string_view key) {
    const auto found = std::find_if(settings.rbegin(), settings.rend(), [&](const Written& one) {
        return equal_ignoring_case(one.key, key);
    });
    return found == settings.rend() ? nullptr : &*found;
}

Finding& Review::add(std::string_view rule, Origin origin, std::string message) {
    const Rule* const known = find_rule(rule);
    if (known == nullptr) throw std::logic_error("lint has no rule " + std::string{rule});
    return findings.emplace_back(
        Finding{std::move(origin), known->name, known->severity, std::move(message)});
}

std::string_view Review::value(std::string_view key) const {
    return site.snapshot.setting(key);
}

bool Review::knows(std::string_view key) const {
    return site.snapshot.has_settings &&
           (site.whole_config || find_assignment(site.snapshot.config, key) != nullptr);
}

bool Review::sets_any_weight() const {
    const Weights& weights = settings.weights;
    return weights.age > 0 || weights.association > 0 || weights.fair_share > 0 ||
           weights.size > 0 || weights.partition > 0 || weights.qos > 0 || !weights.tres.empty();
}

bool Review::weighs_fair_share() const {
    return settings.parameters.policy == default_policy && weights_in_force(site).fair_share > 0;
}

Origin Review::at(std::string_view key) const {
    for (const std::string_view wanted : {key, std::string_view{"PriorityType"}}) {
        if (const Written* const found = last_written(site.origins.settings, wanted)) {
            return found->origin;
        }
    }
    return site.source;
}

const Written* Review::written(const Partition& partition, std::string_view key) const {
    const auto found = site.origins.partitions.find(partition.name);
    return found == site.origins.partitions.end() ? nullptr : last_written(found->second, key);
}

Origin Review::at(const Partition& partition, std::string_view key) const {
    for (const std::string_view wanted : {key, std::string_view{"PartitionName"}}) {
        if (const Written* const found = written(partition, wanted)) return found->origin;
    }
    return site.source;
}

Origin Review::at(const Qos& qos) const {
    const auto found = site.origins.qos.find(qos.name);
    return found == site.origins.qos.end() ? site.source : found->second;
}

Origin Review::at_association(Index association) const {
    const std::vector<Origin>& origins = site.origins.associations;
    return association < origins.size() ? origins[association] : site.source;
}

Origin Review::in_policy_file(std::size_t line) const {
    return {cluster.tables.file, std::max<std::size_t>(line, 1)};
}

std::string Review::name_of_association(Index association) const {
    const AssociationName& name = cluster.names[association];
    return name.user.empty() ? "account '" + name.account + "'"
                             : "user '" + name.user + "' in '" + name.account + "'";
}

std::vector<Finding> check(const SiteView& site) {
    Review review{site};
    check_spelling(review);
    if (check_plugin(review)) {
        if (site.snapshot.has_settings) {
            check_weights(review);
            check_usage(review);
            check_scheduler(review);
        }
        check_accounts(review);
        check_policy_file(review);
    }
    // A DEFAULT line is met once for each partition below it.
    std::set<std::tuple<std::string, std::size_t, std::string>> seen;
    std::vector<Finding> findings;
    for (Finding& finding : review.findings) {
        if (!seen.emplace(finding.origin.file, finding.origin.line, finding.message).second)
            continue;
        findings.push_back(std::move(finding));
    }
    return findings;
}

std::vector<std::string> unchecked(const SiteView& site) {
    const Snapshot& snapshot = site.snapshot;
    std::vector<std::string> gaps;
    if (!snapshot.has_settings) {
        gaps.emplace_back("The settings were not checked; name the slurm.conf as well.");
    } else if (!site.whole_config) {
        gaps.emplace_back("This is only part of a slurm.conf, so what it lacks was not checked.");
    } else if (site.origins.settings.empty()) {
        gaps.emplace_back("The spelling of the settings was not checked; name the slurm.conf.");
    } else if (snapshot.cluster.partitions.empty()) {
        gaps.emplace_back(
            "No partition was seen, so tiers, billing and limits of time were not "
            "checked.");
    }
    if (!site.has_limits && has_database(site)) {
        gaps.emplace_back(snapshot.cluster.tree.empty() ? "Shares, QOS and limits"
                                                        : "QOS and limits");
        gaps.back() += " were not checked; name a snapshot or a file of 'sacctmgr dump' as well.";
    } else if (!site.has_qos && has_database(site)) {
        gaps.emplace_back("The QOS were not checked; a snapshot has them.");
    }
    if (!snapshot.has_tables) gaps.emplace_back("fairway.conf was not checked; name it as well.");
    return gaps;
}

}  // namespace fairway::lint
