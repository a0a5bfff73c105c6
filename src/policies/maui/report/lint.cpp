// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "policies/maui/rank/formula.hpp"
#include "policies/maui/report/report.hpp"

namespace fairway::maui {
namespace {

/// A one-processor job of a user without an entry, which asks for no QOS.
struct PlainJob {
    const Credential* job_class = nullptr;
    FormulaInputs facts;

    [[nodiscard]] FormulaSteps after(const Rules& rules, Seconds wait) const {
        FormulaInputs later = facts;
        later.wait = wait;
        return work_out(rules, Job{}, later);
    }
};

class Reviewer {
public:
    explicit Reviewer(const Rules& rules) : rules_(rules) {}

    std::vector<Remark> run() {
        for (const KindName& kind : kinds) {
            check_weight(priority_factor(kind.id), kind.id, "Priority",
                         [](const Credential& one) { return one.priority_line; });
            check_weight(share_factor(kind.id), kind.id, "FSTarget",
                         [](const Credential& one) { return one.target.line; });
        }
        check_weight(Factor::expansion_target, Kind::qos, "XFTarget",
                     [](const Credential& one) { return one.expansion_target_line; });
        check_weight(Factor::queue_time_target, Kind::qos, "QTTarget",
                     [](const Credential& one) { return one.queue_time_target_line; });
        check_metric();
        check_reach();
        check_classes();
        return std::move(remarks_);
    }

private:
    [[nodiscard]] const std::vector<Credential>& entries(Kind kind) const {
        return rules_.credentials[kind].entries();
    }

    [[nodiscard]] bool has_weight(Factor factor) const {
        const auto& groups = entries(Kind::group);
        return rules_.weight(factor) != 0 ||
               (factor == Factor::job_class &&
                rules_.components[Component::credential].weight != 0 &&
                std::ranges::any_of(
                    groups, [](const Credential& group) { return group.class_weight > 0; }));
    }

    void check_weight(Factor factor, Kind kind, std::string_view key,
                      std::size_t (*line_of)(const Credential&)) {
        if (has_weight(factor)) return;
        std::vector<std::size_t> lines;
        for (const Credential& entry : entries(kind)) {
            if (line_of(entry) != 0) lines.push_back(line_of(entry));
        }
        if (lines.empty()) return;
        const std::string_view zero = rules_.factors[factor].weight == 0
                                          ? factors[factor].key
                                          : components[factors[factor].component].key;
        std::string id = fmt::format("{}-weight-missing", factors[factor].name);
        std::ranges::replace(id, ' ', '-');
        const std::size_t first = *std::min_element(lines.begin(), lines.end());
        remarks_.push_back({std::move(id), first,
                            fmt::format("{0}Weight is 0, so the {1} of no {2} counts. Set "
                                        "{0}Weight=1 or more.",
                                        zero, key, kind == Kind::qos ? "QOS" : kinds[kind].name),
                            std::move(lines), fmt::format("{}Weight is 0", zero)});
    }

    void check_metric() {
        if (rules_.windows.metric != Metric::none) return;
        std::vector<std::size_t> lines;
        for (const KindName& kind : kinds) {
            const Factor factor = share_factor(kind.id);
            if (rules_.weight(factor) == 0) continue;
            lines.push_back(rules_.factors[factor].line);
            for (const Credential& entry : entries(kind.id)) {
                if (entry.target.line != 0) lines.push_back(entry.target.line);
            }
        }
        if (lines.empty()) return;
        const std::size_t first = lines.front();
        remarks_.push_back({"fair-share-off", first,
                            "Fair share has a weight, but without FSPolicy no usage is gathered "
                            "and it is always 0. Set FSPolicy=DedicatedPS.",
                            std::move(lines), "FSPolicy is not set"});
    }

    void check_reach() {
        QosSet listed = rules_.access.list;
        for (const KindName& kind : kinds) {
            for (const Credential& entry : entries(kind.id)) listed |= entry.access.list;
        }
        for (std::size_t position = 1; position < entries(Kind::qos).size(); ++position) {
            if (listed[position]) continue;
            const Credential& qos = entries(Kind::qos)[position];
            Remark remark{"qos-unreachable",
                          qos.line,
                          fmt::format("No QDef or QList names QOS {}, so nobody can use it. Add "
                                      "it to the QList of those who may.",
                                      qos.name),
                          {qos.line},
                          "nobody can use this QOS"};
            if (qos.priority_line != 0) remark.idle_lines.push_back(qos.priority_line);
            remarks_.push_back(std::move(remark));
        }
    }

    void check_classes() {
        std::vector<std::pair<double, PlainJob>> jobs;
        for (const Credential& job_class : entries(Kind::job_class)) {
            if (job_class.line == 0) continue;
            PlainJob job{&job_class, {.limit = rules_.assumed_limit}};
            for (const KindName& kind : kinds) job.facts.entries[kind.id] = entries(kind.id).data();
            job.facts.entries[Kind::job_class] = &job_class;
            job.facts.entries[Kind::qos] =
                &entries(Kind::qos)[resolve_qos(rules_, job.facts.entries, no_index)];
            jobs.emplace_back(job.after(rules_, Seconds{0}).sum, job);
        }
        if (jobs.empty()) return;
        std::stable_sort(jobs.begin(), jobs.end(), [](const auto& left, const auto& right) {
            return left.first < right.first;
        });
        const auto& [lowest, last] = jobs.front();
        if (lowest < 0 && !rules_.negatives) {
            remarks_.push_back(
                {.id = "floor-hides-priority",
                 .line = last.job_class->line,
                 .text = fmt::format(
                     "A new job in class {} adds up to {:.0f} but gets priority 1, like "
                     "every job below 1. Set EnableNegJobPriority=yes to keep their order.",
                     last.job_class->name, lowest),
                 .lint_rule = "maui-floor"});
        }
        check_overtaking(jobs);
    }

    /// `jobs` are by their sums at submission, lowest first.
    void check_overtaking(const std::vector<std::pair<double, PlainJob>>& jobs) {
        constexpr std::size_t most_named = 4;
        const auto& [lowest, last] = jobs.front();
        const double per_minute = last.after(rules_, Seconds{0}).weights[Factor::queue_time] *
                                  rules_.components[Component::service].weight;
        const double best = last.after(rules_, std::chrono::years{1}).sum;
        std::vector<std::string> passed;
        for (auto job = jobs.rbegin(); job != jobs.rend() && per_minute > 0; ++job) {
            if (job->first <= lowest || job->first > best || passed.size() == most_named) continue;
            passed.push_back(fmt::format("{} after {:.0f} minutes", job->second.job_class->name,
                                         (job->first - lowest) / per_minute));
        }
        if (passed.empty()) return;
        remarks_.push_back(
            {.id = "wait-overtakes",
             .line = rules_.factors[Factor::queue_time].line,
             .text = fmt::format(
                 "Waiting adds {:.0f} a minute, so a job in class {} overtakes a new one "
                 "in {}. For a strict order, set a QueueTimeCap below that.",
                 per_minute, last.job_class->name, fmt::join(passed, ", in ")),
             .lint_rule = {}});
    }

    const Rules& rules_;
    std::vector<Remark> remarks_;
};

}  // namespace

std::vector<Remark> review_rules(const Rules& rules) {
    return Reviewer{rules}.run();
}

void MauiReport::lint(Review& review) const {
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
