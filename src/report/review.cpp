// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/review.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "config/slurm_values.hpp"
#include "rules/in_force.hpp"

namespace fairway {

std::string_view name_of(Severity severity) {
    constexpr std::array<std::string_view, 3> names{"note", "warning", "error"};
    return names.at(static_cast<std::size_t>(severity));
}

Finding& Review::add(std::string_view rule, Origin origin, std::string message) {
    const auto known = std::ranges::find(rules_, rule, &LintRule::name);
    if (known == rules_.end()) throw std::logic_error("lint has no rule " + std::string{rule});
    return findings.emplace_back(
        Finding{std::move(origin), known->name, known->severity, std::move(message)});
}

std::string_view Review::value(std::string_view key) const {
    return site.snapshot.setting(key);
}

bool Review::knows(std::string_view key) const {
    const Written* const setting = last_written(site.origins.settings, key);
    return site.snapshot.knows(key) &&
           (setting == nullptr || !refused.contains({setting->origin.file, setting->origin.line}));
}

bool Review::sets_any_weight() const {
    const Weights& weights = settings.weights;
    return weights.age > 0 || weights.association > 0 || weights.fair_share > 0 ||
           weights.size > 0 || weights.partition > 0 || weights.qos > 0 ||
           std::ranges::any_of(weights.tres, [](double weight) { return weight != 0; });
}

bool Review::has_no_weight() const {
    return !sets_any_weight() &&
           std::ranges::all_of(list_entries("Age,Assoc,Fairshare,JobSize,Partition,QOS,TRES"),
                               [&](std::string_view factor) {
                                   return knows("PriorityWeight" + std::string{factor});
                               });
}

bool Review::may_weigh_fair_share() const {
    return weights_in_force(site).fair_share > 0 ||
           (!knows("PriorityWeightFairshare") && has_database(site));
}

bool Review::preempts_by_tier() const {
    if (value("PreemptType").ends_with("partition_prio") ||
        list_has(value("PreemptMode"), "GANG")) {
        return true;
    }
    return !knows("PreemptType") && std::ranges::any_of(cluster.partitions, [&](const auto& one) {
        return written(one, "PreemptMode") != nullptr;
    });
}

bool Review::tiers_are_meant() const {
    return preempts_by_tier() || has_no_weight();
}

Origin Review::at(std::string_view key) const {
    const Written* found = last_written(site.origins.settings, key);
    if (found == nullptr) found = last_written(site.origins.settings, "PriorityType");
    return found == nullptr ? site.source : found->origin;
}

const Written* Review::written(const Partition& partition, std::string_view key) const {
    const auto found = site.origins.partitions.find(partition.name);
    return found == site.origins.partitions.end() ? nullptr : last_written(found->second, key);
}

Origin Review::at(const Partition& partition, std::string_view key) const {
    const Written* found = written(partition, key);
    if (found == nullptr) found = written(partition, "PartitionName");
    return found == nullptr ? site.source : found->origin;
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

KnownNames::KnownNames(Review& review, Kind kind) : review_(&review), kind_(kind) {
    const auto add = [this](const std::string& name) {
        if (!name.empty() && keys_.insert(key(name)).second) names_.push_back(name);
    };
    if (kind == Kind::partition) {
        if (!review.site.snapshot.whole_config) return;
        for (const Partition& partition : review.cluster.partitions) add(partition.name);
    } else if (review.site.snapshot.whole_tree) {
        for (const AssociationName& name : review.cluster.names)
            add(kind == Kind::user ? name.user : name.account);
    }
}

std::string KnownNames::key(const std::string& name) const {
    return kind_ == Kind::partition ? name : lower_case(name);
}

bool KnownNames::check(const std::string& name, std::size_t line) {
    if (names_.empty() || keys_.contains(key(name))) return true;
    constexpr std::array nouns{"user", "account", "partition"};
    // A search reads every name, so only the first few slips get one.
    const std::string hint = ++misses_ <= 20 ? did_you_mean(name, names_) : "";
    review_->report("unknown-name", review_->in_policy_file(line),
                    "the cluster has no {} '{}', so this line applies to no job{}",
                    nouns.at(static_cast<std::size_t>(kind_)), name,
                    hint.empty() ? "; add it, or remove the line" : hint);
    return false;
}

}  // namespace fairway
