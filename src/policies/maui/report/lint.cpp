// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>

#include "policies/maui/rank/formula.hpp"
#include "policies/maui/report/report.hpp"

namespace fairway::maui {
namespace {

using Remarks = std::vector<Remark>;

bool has_weight(const Rules& rules, Factor factor) {
    const auto sets_class_weight = [](const Credential& group) { return group.class_weight > 0; };
    return rules.weight(factor) != 0 ||
           (factor == Factor::job_class && rules.components[Component::credential].weight != 0 &&
            std::ranges::any_of(rules.credentials[Kind::group].entries(), sets_class_weight));
}

void check_weights(const Rules& rules, Remarks& remarks) {
    const auto check = [&](Factor factor, Kind kind, std::string_view key, auto line_of) {
        std::vector<std::size_t> lines;
        for (const Credential& entry : rules.credentials[kind].entries()) {
            if (const std::size_t line = std::invoke(line_of, entry)) lines.push_back(line);
        }
        if (lines.empty() || has_weight(rules, factor)) return;
        const std::string_view zero = rules.factors[factor].weight == 0
                                          ? factors[factor].key
                                          : components[factors[factor].component].key;
        std::string id = fmt::format("{}-weight-missing", factors[factor].name);
        std::ranges::replace(id, ' ', '-');
        remarks.push_back({std::move(id), std::ranges::min(lines),
                           fmt::format("{0}Weight is 0, so the {1} of no {2} counts. Set "
                                       "{0}Weight=1 or more.",
                                       zero, key, kind == Kind::qos ? "QOS" : kinds[kind].name),
                           lines, fmt::format("{}Weight is 0", zero)});
    };
    const auto target_line = [](const Credential& one) { return one.target.line; };
    for (const KindName& kind : kinds) {
        check(priority_factor(kind.id), kind.id, "Priority", &Credential::priority_line);
        check(share_factor(kind.id), kind.id, "FSTarget", target_line);
    }
    check(Factor::expansion_target, Kind::qos, "XFTarget", &Credential::expansion_target_line);
    check(Factor::queue_time_target, Kind::qos, "QTTarget", &Credential::queue_time_target_line);
}

void check_metric(const Rules& rules, Remarks& remarks) {
    if (rules.windows.metric != Metric::none) return;
    std::vector<std::size_t> lines;
    for (const KindName& kind : kinds) {
        const Factor factor = share_factor(kind.id);
        if (rules.weight(factor) == 0) continue;
        lines.push_back(rules.factors[factor].line);
        for (const Credential& entry : rules.credentials[kind.id].entries()) {
            if (entry.target.line != 0) lines.push_back(entry.target.line);
        }
    }
    if (lines.empty()) return;
    remarks.push_back({"fair-share-off", lines.front(),
                       "Fair share has a weight, but without FSPolicy no usage is gathered "
                       "and it is always 0. Set FSPolicy=DedicatedPS.",
                       lines, "FSPolicy is not set"});
}

void check_reach(const Rules& rules, Remarks& remarks) {
    QosSet listed = rules.access.list;
    for (const Credentials& credentials : rules.credentials) {
        for (const Credential& entry : credentials.entries()) listed |= entry.access.list;
    }
    for (Index at = 1; at < rules.credentials[Kind::qos].entries().size(); ++at) {
        if (listed[at]) continue;
        const Credential& qos = rules.credentials[Kind::qos][at];
        std::vector<std::size_t> lines{qos.line};
        if (qos.priority_line != 0) lines.push_back(qos.priority_line);
        remarks.push_back({"qos-unreachable", qos.line,
                           fmt::format("No QDef or QList names QOS {}, so nobody can use it. Add "
                                       "it to the QList of those who may.",
                                       qos.name),
                           lines, "nobody can use this QOS"});
    }
}

/// For a one-processor job of a user without an entry, which asks for no QOS.
FormulaSteps plain_job(const Rules& rules, const Credential& job_class, Seconds wait = {}) {
    FormulaInputs facts{.wait = wait, .limit = rules.assumed_limit};
    for (const KindName& kind : kinds) facts.entries[kind.id] = &rules.credentials[kind.id][0];
    facts.entries[Kind::job_class] = &job_class;
    facts.entries[Kind::qos] =
        &rules.credentials[Kind::qos][resolve_qos(rules, facts.entries, no_index)];
    return work_out(rules, Job{}, facts);
}

void check_classes(const Rules& rules, Remarks& remarks) {
    // What a new job in each class adds up to, lowest first.
    std::multimap<double, const Credential*> sums;
    for (const Credential& job_class : rules.credentials[Kind::job_class].entries()) {
        if (job_class.line != 0) sums.emplace(plain_job(rules, job_class).sum, &job_class);
    }
    if (sums.empty()) return;
    const auto [lowest, last] = *sums.begin();
    if (lowest < 0 && !rules.negatives) {
        remarks.push_back(
            {.id = "floor-hides-priority",
             .line = last->line,
             .text =
                 fmt::format("A new job in class {} adds up to {:.0f} but gets priority 1, like "
                             "every job below 1. Set EnableNegJobPriority=yes to keep their order.",
                             last->name, lowest),
             .lint_rule = "maui-floor"});
    }

    constexpr std::size_t most_named = 4;
    const FormulaSteps at_best = plain_job(rules, *last, std::chrono::years{1});
    const double per_minute =
        at_best.weights[Factor::queue_time] * rules.components[Component::service].weight;
    std::vector<std::string> passed;
    for (auto other = sums.rbegin(); other != sums.rend() && per_minute > 0; ++other) {
        const auto [sum, job_class] = *other;
        if (sum <= lowest || sum > at_best.sum || passed.size() == most_named) continue;
        passed.push_back(
            fmt::format("{} after {:.0f} minutes", job_class->name, (sum - lowest) / per_minute));
    }
    if (passed.empty()) return;
    remarks.push_back({.id = "wait-overtakes",
                       .line = rules.factors[Factor::queue_time].line,
                       .text = fmt::format(
                           "Waiting adds {:.0f} a minute, so a job in class {} overtakes a new one "
                           "in {}. For a strict order, set a QueueTimeCap below that.",
                           per_minute, last->name, fmt::join(passed, ", in ")),
                       .lint_rule = {}});
}

}  // namespace

std::vector<Remark> review_rules(const Rules& rules) {
    Remarks remarks;
    check_weights(rules, remarks);
    check_metric(rules, remarks);
    check_reach(rules, remarks);
    check_classes(rules, remarks);
    return remarks;
}

void lint(Review& review) {
    const Rules rules = parse_rules(review.cluster.tables);
    for (const Remark& remark : review_rules(rules)) {
        if (remark.lint_rule.empty()) continue;
        review.report(remark.lint_rule, review.in_policy_file(remark.line), "{}", remark.text);
    }
    const auto check_names = [&](Kind kind, KnownNames known) {
        for (const Credential& entry : rules.credentials[kind].entries()) {
            if (entry.name != default_name) known.check(entry.name, entry.line);
        }
    };
    check_names(Kind::user, {review, KnownNames::Kind::user});
    check_names(Kind::account, {review, KnownNames::Kind::account});
    check_names(Kind::job_class, {review, KnownNames::Kind::partition});
}

}  // namespace fairway::maui
