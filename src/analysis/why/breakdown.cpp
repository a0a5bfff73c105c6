// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/breakdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/queue/reported_terms.hpp"
#include "analysis/why/standing_words.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"
#include "policies/htcondor/rank/htcondor.hpp"
#include "policies/maui/rank/explain.hpp"
#include "policies/maui/rank/scale.hpp"

namespace fairway::why {
namespace {

/// Under the names that the multifactor policy gives them.
std::vector<Term> controllers_terms(const Cluster& cluster, const Job& job,
                                    const ReportedTerms& reported) {
    std::vector<Term> terms;
    const auto add = [&](std::string name, double weight, double points) {
        if (weight == 0 && points == 0) return;
        terms.push_back({std::move(name), weight, weight != 0 ? points / weight : 0, points});
    };
    const Weights& weights = cluster.settings.weights;
    add("age", weights.age, reported.age);
    add("association", weights.association, reported.association);
    add("fair share", weights.fair_share, reported.fair_share);
    add("size", weights.size, reported.size);
    add("partition", weights.partition, reported.partition);
    add("qos", weights.qos, reported.qos);
    for (std::size_t at = 0; at < reported.tres.size(); ++at) {
        add("tres " + cluster.tres[at], at < weights.tres.size() ? weights.tres[at] : 0,
            reported.tres[at]);
    }
    if (job.site != 0) add("site", 1, job.site);
    if (job.nice != 0) add("nice", -1, -static_cast<double>(job.nice));
    return terms;
}

double points_of(const std::vector<Term>& terms) {
    double sum = 0;
    for (const Term& term : terms) sum += term.points;
    return sum;
}

/// Adds a term if the others do not come to `priority`.
void make_up(std::vector<Term>& terms, std::uint32_t priority, std::string_view name,
             std::string_view cause) {
    const double sum = points_of(terms);
    if (sum > priority - term_tolerance && sum < priority + 1.0 + term_tolerance) return;
    const double points = priority - std::floor(sum);
    terms.push_back({std::string{name}, 1, points, points, std::string{cause}});
}

void make_up_range(std::vector<Term>& terms, std::uint32_t priority) {
    make_up(terms, priority, "range", "fits the sum into Slurm's range of priorities");
}

/// The fair-share factor alone says little, and the policy cannot know what PrivateData hid.
void reword_causes(const Inquiry& inquiry, const JobRecord& job, std::vector<Term>& terms) {
    const Index association = job.job.association;
    const bool known =
        association != no_index && std::isfinite(inquiry.standings.rows[association].job_factor);
    for (Term& term : terms) {
        if (inquiry.lacks_database() && (term.name == "age" || term.name == "fair share")) {
            term.factor = term.points = 0;
            term.cause = "it counts only with slurmdbd";
            continue;
        }
        if (term.name == "association" && !inquiry.snapshot.whole_tree) {
            term.cause = "the priority of its association";
        }
        if (term.name == "age" && job.job.accrue == no_time &&
            job.job.state == JobState::eligible &&
            inquiry.snapshot.taken - job.job.eligible > inquiry.settings.period()) {
            term.cause += "; a MaxJobsAccrue or GrpJobsAccrue limit does that";
        }
        const bool needs_hardware =
            term.name == "size" || term.name == "partition" || term.name.starts_with("tres ");
        if (needs_hardware && inquiry.cluster.capacity.nodes == 0)
            term.cause = "what it is measured against cannot be seen";
        if (term.name != "fair share") continue;
        if (inquiry.settings.parameters.interleave) {
            if (inquiry.sees_what_policy_sees()) continue;
            term.cause = fmt::format("interleave ranks {} of the queue ahead of it",
                                     percent(1 - term.factor));
        } else if (known) {
            term.cause = standing_clause(inquiry, association);
        } else {
            term.cause = fmt::format("the standing of {} in {}, which cannot be seen", job.user,
                                     job.account);
        }
    }
}

void from_controller(const Inquiry& inquiry, const JobRecord& record, const Job& job,
                     const ReportedTerms& reported, Causes causes, Breakdown& result) {
    result.terms = controllers_terms(inquiry.cluster, job, reported);
    if (causes == Causes::wanted) {
        Explanation now = inquiry.policy.explain(job);
        for (Term& term : result.terms) {
            const auto same = std::find_if(now.terms.begin(), now.terms.end(),
                                           [&](const Term& t) { return t.name == term.name; });
            if (same != now.terms.end()) term.cause = std::move(same->cause);
        }
        reword_causes(inquiry, record, result.terms);
        result.notes = std::move(now.notes);
        constexpr double noticeable = 0.001;
        if (std::abs(1.0 * now.priority - result.priority) > noticeable * result.priority &&
            inquiry.snapshot.unseen.empty()) {
            result.notes.push_back(
                fmt::format("The points are from the controller's last cycle, which runs every {}; "
                            "the causes are as of now.",
                            in_words(inquiry.settings.period())));
        }
    }
    make_up_range(result.terms, as_priority(points_of(result.terms)));
    if (inquiry.settings.flags.increase_only) {
        make_up(result.terms, result.priority, "kept", "INCR_ONLY never lowers a priority");
    }
}

void as_one_term(const Inquiry& inquiry, Breakdown& result) {
    make_up(result.terms, result.priority, inquiry.policy_name(),
            "the controller's figure; what it was made from cannot be seen here");
}

/// For a job that the controller gave no terms for.
void from_factors(const Inquiry& inquiry, const JobRecord& record, const Job& job,
                  Breakdown& result) {
    Explanation now = inquiry.policy.explain(job);
    if (!std::isfinite(now.figure)) return as_one_term(inquiry, result);
    result.terms = std::move(now.terms);
    result.notes = std::move(now.notes);
    reword_causes(inquiry, record, result.terms);
    make_up_range(result.terms, as_priority(points_of(result.terms)));
}

/// The priority itself tells how many jobs the controller ranked ahead, whatever is hidden.
void from_htcondor(const Inquiry& inquiry, const Job& job, Causes causes, Breakdown& result) {
    constexpr double top = htcondor::top_priority;
    if (result.priority > top) return as_one_term(inquiry, result);
    const double ahead = top - result.priority;
    result.terms = {{"top", top, 1, top, "the priority of the first job"},
                    {"position", -1, ahead, 0 - ahead}};
    if (causes == Causes::left_out) return;
    result.terms.back().cause =
        fmt::format("policy=htcondor ranks {} ahead of it", counted(ahead, "job"));
    if (!inquiry.sees_what_policy_sees()) return;
    Explanation now = inquiry.policy.explain(job);
    if (now.priority == result.priority) result.terms = std::move(now.terms);
    result.notes = std::move(now.notes);
}

void from_maui(const Inquiry& inquiry, const Job& job, Breakdown& result) {
    if (!inquiry.snapshot.has_tables) {
        // Only the rules say whether the figure was shifted, but the two ranges do not meet.
        const std::int64_t shift =
            result.priority > maui::negative_offset / 2 ? maui::negative_offset : 0;
        result.notes.push_back(fmt::format("Maui's own figure is {}{}.", result.priority - shift,
                                           shift > 0 ? " if EnableNegJobPriority is set" : ""));
        if (shift == 0) result.maui_figure = result.priority;
        return as_one_term(inquiry, result);
    }
    maui::Reading reading = maui::read_priority(
        inquiry.policy.ranking(), inquiry.cluster, job, inquiry.snapshot.taken,
        maui::Reported{result.priority, !inquiry.snapshot.policy_state.empty()});
    result.terms = std::move(reading.explanation.terms);
    result.notes = std::move(reading.explanation.notes);
    result.maui_figure = reading.own_figure;
    make_up_range(result.terms, result.priority);
}

}  // namespace

Breakdown break_down(const Inquiry& inquiry, const QueueEntry& entry, Causes causes) {
    const JobRecord& record = *entry.job;
    const Placement& placement = *entry.placement;
    Breakdown result{.priority = placement.priority};
    if (result.priority == 0) return result;
    if (record.fixed_priority) {
        make_up(result.terms, result.priority, "fixed", "set by an administrator");
        return result;
    }
    if (inquiry.snapshot.plugin == "priority/basic") {
        make_up(result.terms, result.priority, "arrival", "priority/basic counts down by job");
        return result;
    }
    const Job job = record.view(placement);
    const std::string_view policy = inquiry.settings.parameters.policy;
    if (policy == "htcondor") {
        from_htcondor(inquiry, job, causes, result);
    } else if (policy == "maui") {
        from_maui(inquiry, job, result);
    } else if (placement.terms) {
        from_controller(inquiry, record, job, *placement.terms, causes, result);
    } else {
        from_factors(inquiry, record, job, result);
    }
    make_up(result.terms, result.priority, "other",
            inquiry.snapshot.unseen.empty()
                ? "what has changed since the controller's last cycle, or was set by hand"
                : "what cannot be seen here, or has changed since the controller's last cycle");
    return result;
}

}  // namespace fairway::why
