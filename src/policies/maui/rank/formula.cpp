// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/rank/formula.hpp"

#include <algorithm>
#include <cmath>

#include "core/levels.hpp"

namespace fairway::maui {
namespace {

double share_value(const ShareTarget& target, double used_percent, bool relative) {
    if (target.percent <= 0) return 0;
    // The bound keeps a vanishing target from making the sum infinite.
    const double value = relative ? std::max(1 - used_percent / target.percent, -1e18)
                                  : target.percent - used_percent;
    if (target.mode == TargetMode::floor) return std::max(value, 0.0);
    return target.mode == TargetMode::ceiling ? std::min(value, 0.0) : value;
}

/// Rises to 1e8 as `reached` nears `target`.
double urgency(double target, double reached) {
    if (target <= 0) return 0;
    const double nearness = 1 / std::max(0.0001, target - reached);
    return nearness * nearness;
}

void fill_values(ByFactor<double>& values, const Rules& rules, const Job& job,
                 const FormulaInputs& facts) {
    for (const KindName& kind : kinds) {
        const Credential& entry = *facts.entries[kind.id];
        values[priority_factor(kind.id)] = entry.priority;
        if (!facts.has_usage) continue;
        values[share_factor(kind.id)] =
            share_value(entry.target, facts.used_percent[kind.id], rules.windows.relative);
    }
    const Credential& qos = *facts.entries[Kind::qos];
    const double wait = in_seconds(facts.wait);
    const double limit = in_seconds(facts.limit);
    values[Factor::queue_time] = wait / 60;
    values[Factor::expansion] = (wait + limit) / std::max(in_seconds(rules.least_limit), limit);
    values[Factor::bypass] = facts.bypasses;
    values[Factor::queue_time_target] = urgency(in_seconds(qos.queue_time_target), wait);
    values[Factor::expansion_target] = urgency(qos.expansion_target, values[Factor::expansion]);
    values[Factor::nodes] = job.nodes_requested ? job.nodes : 0;
    values[Factor::processors] = job.cpus;
    values[Factor::memory] = static_cast<double>(job.memory_mb);
    values[Factor::disk] = static_cast<double>(job.disk_mb);
    values[Factor::processor_seconds] = job.cpus * limit;
    values[Factor::processor_equivalents] = facts.equivalents;
    values[Factor::time_limit] = limit;
    values[Factor::user_processors] = facts.user_processors;
    values[Factor::user_jobs] = facts.user_jobs;
}

}  // namespace

FormulaSteps work_out(const Rules& rules, const Job& job, const FormulaInputs& facts) {
    FormulaSteps steps;
    fill_values(steps.values, rules, job, facts);
    for (const FactorName& factor : factors) {
        steps.weights[factor.id] = rules.factors[factor.id].weight;
    }
    steps.weights[Factor::queue_time] += facts.entries[Kind::qos]->queue_time_weight;
    steps.weights[Factor::expansion] += facts.entries[Kind::qos]->expansion_weight;
    if (const double own = facts.entries[Kind::group]->class_weight; own > 0) {
        steps.weights[Factor::job_class] = own;
    }
    for (const FactorName& factor : factors) {
        if (steps.weights[factor.id] == 0) continue;
        steps.components[factor.component] +=
            steps.weights[factor.id] * capped(steps.values[factor.id], rules.factors[factor.id]);
    }
    for (const ComponentName& component : components) {
        const Weighting& weighting = rules.components[component.id];
        steps.sum += weighting.weight * capped(steps.components[component.id], weighting);
    }
    return steps;
}

double processor_equivalents(const Job& job, const Capacity& capacity) {
    const auto equivalent = [&capacity](std::uint64_t part, std::uint64_t whole) {
        return fraction(static_cast<double>(part) * capacity.cpus, static_cast<double>(whole));
    };
    return std::max({static_cast<double>(job.cpus), equivalent(job.memory_mb, capacity.memory_mb),
                     equivalent(job.disk_mb, capacity.disk_mb)});
}

double standing_of(const Rules& rules, const Job& job, double sum) {
    return std::trunc(rules.negatives ? sum : std::max(sum, 1.0)) + adjustment(job);
}

}  // namespace fairway::maui
