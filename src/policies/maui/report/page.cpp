// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/duration.hpp"
#include "base/wording.hpp"
#include "policies/maui/rank/formula.hpp"
#include "policies/maui/report/report.hpp"

namespace fairway::maui {
namespace {

std::string kind_in_words(Kind kind) {
    if (kind == Kind::qos) return "QOS";
    return kind == Kind::job_class ? "partition" : std::string{kinds[kind].name};
}

/// What one unit of a factor is.
std::string unit_of(Factor factor, const Rules& rules) {
    for (const KindName& kind : kinds) {
        const std::string whose = "the job's " + kind_in_words(kind.id);
        if (factor == priority_factor(kind.id)) return "Point of priority of " + whose;
        if (factor != share_factor(kind.id)) continue;
        return (rules.windows.relative ? "Whole target that " : "Percentage point that ") + whose +
               (rules.windows.relative ? " has left unused" : " is under its target");
    }
    switch (factor) {
        case Factor::queue_time: return "Minute of waiting";
        case Factor::expansion: return "Unit of (wait + time limit) / time limit";
        case Factor::bypass: return "Time that backfill passed the job";
        case Factor::queue_time_target: return "Unit of nearness to its QOS's target wait";
        case Factor::expansion_target: return "Unit of nearness to its QOS's target expansion";
        case Factor::nodes: return "Node asked for";
        case Factor::processors: return "CPU asked for";
        case Factor::memory: return "MB of memory asked for";
        case Factor::disk: return "MB of disk asked for";
        case Factor::processor_seconds: return "CPU-second asked for";
        case Factor::processor_equivalents: return "CPU's worth of CPUs, memory or disk";
        case Factor::time_limit: return "Second of time limit";
        case Factor::user_processors: return "CPU that you are running on";
        default: return "Job that you are running";
    }
}

bool counts(Factor factor, const Rules& rules) {
    const bool is_share = factors[factor].component == Component::fair_share;
    return rules.weight(factor) != 0 && (!is_share || rules.weighs_usage());
}

std::string figure_unless_zero(double value) {
    return value == 0 ? "" : in_figures(value);
}

void describe_formula(PageWriter& out, const Rules& rules) {
    out.section("What makes up a priority");
    out.say("A priority is a sum, by the formula of the Maui scheduler.{}",
            rules.negatives ? " It can be negative, so Slurm shows it raised by a fixed amount."
                            : " A sum below 1 counts as 1.");
    std::vector<PageRow> rows;
    for (const FactorName& factor : factors) {
        if (!counts(factor.id, rules)) continue;
        rows.push_back({unit_of(factor.id, rules), in_figures(rules.weight(factor.id)),
                        figure_unless_zero(std::max(rules.factors[factor.id].cap, 0.0)),
                        std::string{components[factor.component].name}});
    }
    out.table({"For each", "Points", "Counted up to", "Part"}, rows);
    for (const ComponentName& part : components) {
        const Weighting& weighting = rules.components[part.id];
        if (weighting.cap <= 0 || weighting.weight == 0) continue;
        out.say("The {} part stops at {} points.", part.name,
                in_figures(weighting.cap * weighting.weight));
    }
}

std::string target_in_words(const ShareTarget& target) {
    if (target.percent <= 0) return "";
    return in_percent(target.percent / 100) + (target.mode == TargetMode::floor     ? " or more"
                                               : target.mode == TargetMode::ceiling ? " or less"
                                                                                    : "");
}

void list_credentials(PageWriter& out, const Rules& rules) {
    std::vector<PageRow> rows;
    for (const KindName& kind : kinds) {
        const Factor factor = priority_factor(kind.id);
        for (const Credential& entry : rules.credentials[kind.id].entries()) {
            if (is_hidden(kind.id, out.hidden) && entry.name != default_name) continue;
            const double points =
                rules.weight(factor) * capped(entry.priority, rules.factors[factor]);
            const double service = rules.components[Component::service].weight;
            PageRow row{
                kind_in_words(kind.id),
                entry.name != default_name       ? literal(entry.name)
                : is_hidden(kind.id, out.hidden) ? "Any without a rule of its own"
                                                 : "Any other",
                figure_unless_zero(points),
                counts(share_factor(kind.id), rules) ? target_in_words(entry.target) : "",
                entry.access.default_qos == 0
                    ? ""
                    : literal(rules.credentials[Kind::qos][entry.access.default_qos].name),
                figure_unless_zero(entry.queue_time_weight * service),
                entry.queue_time_target > Seconds{0} && counts(Factor::queue_time_target, rules)
                    ? in_words(entry.queue_time_target)
                    : "",
                counts(Factor::expansion_target, rules) ? figure_unless_zero(entry.expansion_target)
                                                        : ""};
            const auto filled = [](const std::string& cell) { return !cell.empty(); };
            if (std::any_of(row.begin() + 2, row.end(), filled)) rows.push_back(std::move(row));
        }
    }
    if (rows.empty()) return;
    out.section("Users, groups, accounts, QOS and partitions");
    out.table({"Kind", "Name", "Points", "Target usage", "Default QOS", "More points a minute",
               "Target wait", "Target expansion"},
              rows);
}

void describe_windows(PageWriter& out, const Rules& rules) {
    if (!rules.weighs_usage()) return;
    const WindowRules& windows = rules.windows;
    out.section("Fair share");
    out.say(
        "Usage is the part of all {} delivered in the last {} windows of {}, the current one "
        "included. {}",
        windows.metric == Metric::processor_seconds ? "CPU time" : "time in CPU equivalents",
        windows.depth, in_words(windows.interval),
        windows.decay == 1
            ? "All of them count alike."
            : "Each counts " + in_percent(windows.decay) + " as much as the one after it.");
}

/// The most points that waiting alone can give.
double most_for_waiting(const Rules& rules) {
    const Weighting& waiting = rules.factors[Factor::queue_time];
    const Weighting& service = rules.components[Component::service];
    return service.weight * capped(waiting.weight * capped(HUGE_VAL, waiting), service);
}

/// The points between the highest priority of a kind and the lowest.
double spread_of(Kind kind, const Rules& rules, const Cluster& cluster) {
    const Credentials& entries = rules.credentials[kind];
    std::vector<double> priorities;
    if (kind == Kind::job_class) {
        for (const Partition& partition : cluster.partitions) {
            priorities.push_back(entries.find(partition.name).priority);
        }
    }
    if (priorities.empty()) {
        for (const Credential& entry : entries.entries()) priorities.push_back(entry.priority);
    }
    const auto [lowest, highest] = std::ranges::minmax(priorities);
    const Factor factor = priority_factor(kind);
    const Weighting& weighting = rules.factors[factor];
    return std::abs(rules.weight(factor)) *
           (capped(highest, weighting) - capped(lowest, weighting));
}

void price_factors(PageWriter& out, const Rules& rules) {
    const double per_minute = rules.weight(Factor::queue_time);
    if (per_minute <= 0) return;
    const double most = most_for_waiting(rules);
    const double day = std::min(1440 * per_minute, most);
    out.page.rates.push_back(
        {"day of waiting", "points", day,
         fmt::format("A day of waiting is worth {} points.", in_figures(day))});
    const auto price = [&](std::string of, const std::string& subject, double points) {
        if (points > 0)
            out.price_in_waiting(std::move(of), subject, points, 60 * points / per_minute, most);
    };
    for (const KindName& kind : kinds) {
        const std::string name = kind_in_words(kind.id);
        price("highest " + name, "The highest " + name + "'s lead over the lowest",
              spread_of(kind.id, rules, out.cluster));
        const Factor share = share_factor(kind.id);
        if (!counts(share, rules) || rules.windows.relative) continue;
        price(name + " point of usage", "A percentage point of the " + name + "'s usage",
              rules.weight(share));
    }
    price("cpu", "One CPU more", rules.weight(Factor::processors));
    out.list_rates();
}

}  // namespace

void describe(PageWriter& out) {
    if (!out.site.snapshot.has_tables) {
        out.say("A priority is a sum, by the formula of the Maui scheduler.");
        return;
    }
    const Rules rules = parse_rules(out.cluster.tables);
    describe_formula(out, rules);
    list_credentials(out, rules);
    describe_windows(out, rules);
    price_factors(out, rules);
}

}  // namespace fairway::maui
