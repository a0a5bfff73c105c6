// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/limits.hpp"

#include <algorithm>

namespace fairway::simulator {

std::vector<LimitBook::Cap> LimitBook::caps_in(const Limits& limits) const {
    std::vector<Cap> caps;
    const auto on_jobs = [&](const std::optional<std::uint32_t>& most, Scope scope) {
        if (most) caps.push_back({Measure::running, scope, no_index, static_cast<double>(*most)});
    };
    const auto on_tres = [&](const TresLimits& table, Measure measure, Scope scope, double unit) {
        const auto& names = scenario_.cluster.tres;
        for (const auto& [name, most] : table) {
            const auto found = std::find(names.begin(), names.end(), name);
            if (found == names.end()) continue;
            caps.push_back({measure, scope, static_cast<Index>(found - names.begin()),
                            static_cast<double>(most) * unit});
        }
    };
    constexpr double minute = 60;
    on_jobs(limits.grp_jobs, Scope::group);
    on_jobs(limits.max_jobs, Scope::user);
    on_jobs(limits.max_jobs_per_account, Scope::account);
    on_tres(limits.max_tres_per_job, Measure::per_job, Scope::user, 1);
    on_tres(limits.grp_tres, Measure::running, Scope::group, 1);
    on_tres(limits.max_tres_per_user, Measure::running, Scope::user, 1);
    on_tres(limits.max_tres_per_account, Measure::running, Scope::account, 1);
    on_tres(limits.grp_tres_run_mins, Measure::running_seconds, Scope::group, minute);
    on_tres(limits.grp_tres_mins, Measure::used_seconds, Scope::group, minute);
    if (limits.grp_wall) {
        caps.push_back(
            {Measure::used_seconds, Scope::group, no_index, in_seconds(*limits.grp_wall)});
    }
    return caps;
}

/// The first `overriding` caps of `rules` take precedence over `cap`.
void LimitBook::add_cap(Cap cap, const Owner& owner, std::size_t overriding, Rules& rules) {
    const std::span before = std::span{rules.caps}.first(overriding);
    cap.binds = std::none_of(before.begin(), before.end(), [&](const Cap& other) {
        return other.measure == cap.measure && other.scope == cap.scope && other.tres == cap.tres;
    });
    const auto [entry, is_new] = counters_by_cap_.try_emplace(
        {owner, cap.measure, cap.scope, cap.tres}, static_cast<Index>(counters_.size()));
    if (is_new) {
        const auto& [is_qos, position, member] = owner;
        counters_.push_back({.decays = !is_qos || !scenario_.cluster.qos[position].no_decay});
    }
    cap.counter = entry->second;
    counts_past_usage_ = counts_past_usage_ || cap.measure == Measure::used_seconds;
    rules.caps.push_back(cap);
}

void LimitBook::add_qos_caps(const Job& job, Rules& rules) {
    const Cluster& cluster = scenario_.cluster;
    Index first = cluster.partitions[job.partition].qos;
    Index second = job.qos == first ? no_index : job.qos;
    if (second != no_index && cluster.qos[second].over_partition_qos) std::swap(first, second);

    const AssociationName& name = cluster.names[job.association];
    for (const Index qos : {first, second}) {
        if (qos == no_index) continue;
        const Limits& limits = cluster.qos[qos].limits;
        if (rules.max_wall == unlimited_time) {
            rules.max_wall = limits.max_wall.value_or(unlimited_time);
        }
        for (const Cap& cap : caps_in(limits)) {
            const std::string member = cap.scope == Scope::user      ? name.user
                                       : cap.scope == Scope::account ? name.account
                                                                     : "";
            add_cap(cap, {true, qos, member}, rules.caps.size(), rules);
        }
    }
}

void LimitBook::add_association_caps(const Job& job, Rules& rules) {
    const Cluster& cluster = scenario_.cluster;
    const std::size_t from_qos = rules.caps.size();
    for (Index at = job.association; at != no_index; at = cluster.tree[at].parent) {
        const auto found = cluster.limits.find(at);
        if (found == cluster.limits.end()) continue;
        if (rules.max_wall == unlimited_time) {
            rules.max_wall = found->second.max_wall.value_or(unlimited_time);
        }
        // Every ancestor's Grp limits hold. A Max limit is inherited, and the nearest one wins.
        for (const Cap& cap : caps_in(found->second)) {
            if (cap.scope == Scope::group) {
                add_cap(cap, {false, at, ""}, from_qos, rules);
            } else if (std::none_of(rules.caps.begin() + static_cast<std::ptrdiff_t>(from_qos),
                                    rules.caps.end(), [&](const Cap& nearer) {
                                        return nearer.scope == cap.scope &&
                                               nearer.measure == cap.measure &&
                                               nearer.tres == cap.tres;
                                    })) {
                add_cap(cap, {false, job.association, ""}, from_qos, rules);
            }
        }
    }
}

Index LimitBook::rules_for(const Job& job) {
    if (!scenario_.scheduler.enforces_limits) return no_index;
    const auto [entry, is_new] =
        rules_by_job_.try_emplace({job.association, job.partition, job.qos}, no_index);
    if (!is_new) return entry->second;

    Rules rules;
    if (job.qos != no_index) rules.usage_factor = scenario_.cluster.qos[job.qos].usage_factor;
    add_qos_caps(job, rules);
    add_association_caps(job, rules);
    if (!rules.caps.empty() || rules.max_wall != unlimited_time) {
        entry->second = static_cast<Index>(rules_.size());
        rules_.push_back(std::move(rules));
    }
    return entry->second;
}

Seconds LimitBook::max_wall(Index rules) const {
    return rules == no_index ? unlimited_time : rules_[rules].max_wall;
}

double LimitBook::amount_of(const Cap& cap, const Claim& claim) const {
    const double amount = cap.tres == no_index ? 1 : static_cast<double>(claim.tres[cap.tres]);
    const bool over_time = cap.measure != Measure::per_job && cap.measure != Measure::running;
    return over_time ? amount * rules_[claim.rules].usage_factor : amount;
}

bool LimitBook::within(const Cap& cap, const Counter& counter, const Claim& claim, Tick now) const {
    if (!cap.binds) return true;
    const double amount = amount_of(cap, claim);
    const double promised = counter.amount_until - counter.amount * now + amount * claim.length;
    switch (cap.measure) {
        case Measure::per_job: return amount <= cap.most;
        case Measure::running: return counter.amount + amount <= cap.most;
        case Measure::running_seconds: return promised <= cap.most;
        case Measure::used_seconds: break;
    }
    if (amount == 0) return true;
    return scenario_.scheduler.safe_limits ? counter.used + promised <= cap.most
                                           : counter.used < cap.most;
}

bool LimitBook::ever_allows(const Claim& claim) const {
    if (claim.rules == no_index) return true;
    const auto& caps = rules_[claim.rules].caps;
    return std::all_of(caps.begin(), caps.end(),
                       [&](const Cap& cap) { return within(cap, {}, claim, 0); });
}

bool LimitBook::within_caps(const Claim& claim, Tick now) const {
    const auto& caps = rules_[claim.rules].caps;
    return std::all_of(caps.begin(), caps.end(), [&](const Cap& cap) {
        return within(cap, counters_[cap.counter], claim, now);
    });
}

void LimitBook::count(const Claim& claim, Tick start, int sign) {
    if (claim.rules == no_index) return;
    for (const Cap& cap : rules_[claim.rules].caps) {
        Counter& counter = counters_[cap.counter];
        const double amount = sign * amount_of(cap, claim);
        counter.amount += amount;
        counter.amount_until += amount * (start + claim.length);
        counter.jobs = sign > 0 ? counter.jobs + 1 : counter.jobs - 1;
        // Rounding must leave nothing behind to stop a job that needs the whole limit.
        if (counter.jobs == 0) counter.amount = counter.amount_until = 0;
    }
}

void LimitBook::charge(const Claim& claim, double seconds, double decayed) {
    if (claim.rules == no_index || !counts_past_usage_) return;
    for (const Cap& cap : rules_[claim.rules].caps) {
        Counter& counter = counters_[cap.counter];
        counter.used += amount_of(cap, claim) * (counter.decays ? decayed : seconds);
    }
}

void LimitBook::decay(double remaining) {
    if (!counts_past_usage_) return;
    for (Counter& counter : counters_) counter.used *= counter.decays ? remaining : 1;
}

void LimitBook::reset() {
    for (Counter& counter : counters_) counter.used = 0;
}

}  // namespace fairway::simulator
