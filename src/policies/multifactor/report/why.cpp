// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/duration.hpp"
#include "base/wording.hpp"
#include "policies/multifactor/report/report.hpp"

#include <fmt/format.h>

#include <set>

namespace fairway::multifactor {
namespace {

/// Under the names that `FactorSum::explain` gives them.
std::vector<Term> controllers_terms(const Cluster& cluster, const Job& job,
                                    const ReportedTerms& reported) {
    std::vector<Term> terms;
    const auto add = [&](TermKind kind, std::string name, double weight, double points) {
        if (weight == 0 && points == 0) return;
        terms.push_back(
            {std::move(name), weight, weight != 0 ? points / weight : 0, points, {}, kind});
    };
    const Weights& weights = cluster.settings.weights;
    add(TermKind::age, "age", weights.age, reported.age);
    add(TermKind::association, "association", weights.association, reported.association);
    add(TermKind::fair_share, "fair share", weights.fair_share, reported.fair_share);
    add(TermKind::size, "size", weights.size, reported.size);
    add(TermKind::partition, "partition", weights.partition, reported.partition);
    add(TermKind::qos, "qos", weights.qos, reported.qos);
    for (std::size_t at = 0; at < reported.tres.size(); ++at) {
        add(TermKind::tres, "tres " + cluster.tres[at],
            at < weights.tres.size() ? weights.tres[at] : 0, reported.tres[at]);
    }
    if (job.site != 0) add(TermKind::other, "site", 1, job.site);
    if (job.nice != 0) add(TermKind::other, "nice", -1, -static_cast<double>(job.nice));
    return terms;
}

/// The fair-share factor alone says little, and the policy cannot know what PrivateData hid.
void reword_causes(const PolicyRun& run, const JobRecord& job, Index partition,
                   std::vector<Term>& terms) {
    const Index association = job.job.association;
    const Index pool = run.cluster.pool_of(partition);
    const bool known = association != no_index &&
                       std::isfinite(run.standings_in(pool).rows[association].job_factor);
    for (Term& term : terms) {
        if (run.lacks_database() &&
            (term.kind == TermKind::age || term.kind == TermKind::fair_share)) {
            term.factor = term.points = 0;
            term.cause = "it counts only with slurmdbd";
            continue;
        }
        if (term.kind == TermKind::association && !run.snapshot.whole_tree) {
            term.cause = "the priority of its association";
        }
        const bool needs_hardware = term.kind == TermKind::size ||
                                    term.kind == TermKind::partition || term.kind == TermKind::tres;
        if (needs_hardware && run.cluster.capacity.nodes == 0)
            term.cause = "what it is measured against cannot be seen";
        if (term.kind != TermKind::fair_share) continue;
        if (run.settings.parameters.interleave) {
            if (run.sees_all_inputs()) continue;
            term.cause = fmt::format("interleave ranks {} of the queue{} ahead of it",
                                     percent(1 - term.factor), in_pool(run.cluster, pool));
        } else if (known) {
            term.cause = standing_clause(run, association, pool);
        } else {
            term.cause = fmt::format("the standing of {} in {}{}, which cannot be seen", job.user,
                                     job.account, in_pool(run.cluster, pool));
        }
    }
}

/// The controller gives points and no causes, so those come from running the policy now.
void add_causes(const PolicyRun& run, const JobRecord& record, const Job& job, Breakdown& result) {
    Explanation now = run.explain(job, run.snapshot.taken);
    for (Term& term : result.terms) {
        const auto same = std::ranges::find(now.terms, term.name, &Term::name);
        if (same != now.terms.end()) term.cause = std::move(same->cause);
    }
    reword_causes(run, record, job.partition, result.terms);
    result.notes = std::move(now.notes);
    constexpr double noticeable = 0.001;
    const double drift = std::abs(1.0 * now.priority - result.priority);
    if (drift <= noticeable * result.priority || !run.snapshot.unseen.empty()) return;
    result.notes.push_back(
        fmt::format("The points are from the controller's last cycle, which runs every {}; "
                    "the causes are as of now.",
                    in_words(run.settings.period())));
}

void note_other_pools(const Cluster& cluster, const JobRecord& record, const Placement& shown,
                      Breakdown& result) {
    std::set<Index> pools{cluster.pool_of(shown.partition)};
    for (const Placement& other : record.placements) {
        const Index pool = cluster.pool_of(other.partition);
        if (!other.terms || !pools.insert(pool).second) continue;
        result.notes.push_back(fmt::format(
            "It also waits{}, where its fair-share term is {} and its priority {}.",
            in_pool(cluster, pool), grouped(other.terms->fair_share), grouped(other.priority)));
    }
}

}  // namespace

Breakdown break_down(const PolicyRun& run, const JobRecord& record, const Placement& placement,
                     Causes causes) {
    const Job job = record.view(placement);
    Breakdown result{.priority = placement.priority};
    if (placement.terms) {
        result.terms = controllers_terms(run.cluster, job, *placement.terms);
        if (causes == Causes::wanted) {
            add_causes(run, record, job, result);
            note_other_pools(run.cluster, record, placement, result);
        }
        result.fit_into_range(as_priority(result.points()));
        if (run.settings.flags.increase_only) {
            result.add_remainder(result.priority, "kept", "INCR_ONLY never lowers a priority");
        }
    } else if (Explanation now = run.explain(job, run.snapshot.taken); std::isfinite(now.figure)) {
        result.terms = std::move(now.terms);
        result.notes = std::move(now.notes);
        reword_causes(run, record, job.partition, result.terms);
        result.fit_into_range(as_priority(result.points()));
    } else {
        result.leave_whole(run.policy_name());
    }
    return result;
}

}  // namespace fairway::multifactor
