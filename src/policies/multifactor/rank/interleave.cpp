// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "policies/multifactor/rank/multifactor.hpp"
#include "rules/time_limit.hpp"

namespace fairway::multifactor {
namespace {

Seconds assumed_limit(const Job& job, const Cluster& cluster) {
    constexpr Seconds day = std::chrono::days{1};
    if (job.partition == no_index) return day;
    const Partition& partition = cluster.partitions[job.partition];
    return bounded_or(partition.default_time, bounded_or(partition.max_time, day));
}

/// An association's jobs go in the order of their other factors, and its partitions take turns.
dry_run::Backlogs gather_backlogs(const RankInput& input, dry_run::Blocked blocked) {
    Settings others = input.cluster.settings;
    others.weights.fair_share = others.weights.association = 0;
    others.weights.tres.clear();
    // Making these reads the whole tree.
    std::optional<JobContexts> contexts;
    if (others.weights.size > 0 || others.weights.partition > 0 || others.weights.qos > 0) {
        contexts.emplace(input.cluster, input.standings);
    }
    return {input.jobs, blocked, [&](const Job& job) {
                const Usage cost = expected_usage(job, input.cluster, input.now);
                if (job.state == JobState::running) return dry_run::Appraisal{.cost = cost};
                const JobContext context = contexts ? (*contexts)(job) : JobContext{};
                // Even jobs that are billed nothing have to take turns.
                return dry_run::Appraisal{
                    .cost = std::max(cost, 1.0),
                    .precedence = weighted_terms(job, context, others, input.now).sum(),
                    .lane = job.partition};
            }};
}

class InterleavedSum final : public FactorSum {
public:
    InterleavedSum(Settings settings, dry_run::Positions order)
        : FactorSum(std::move(settings)), order_(std::move(order)) {}

    [[nodiscard]] Score score(const Job& job, const JobContext& context, Time now) const override {
        return FactorSum::score(job, by_position(job, context), now);
    }

    [[nodiscard]] Explanation explain(const Cluster& cluster, const Job& job,
                                      const JobContext& context, Time now) const override {
        Explanation result = FactorSum::explain(cluster, job, by_position(job, context), now);
        if (job.state == JobState::running) return result;
        for (Term& term : result.terms) {
            if (term.kind != TermKind::fair_share) continue;
            term.cause = fmt::format(
                "interleave ranks {} of {} jobs ahead of it; its association has FairShare {:.6f}",
                order_.eligible_ahead(order_.position(job)), order_.eligible, context.fair_share);
        }
        result.notes.emplace_back(
            "With interleave, running jobs and the jobs ranked ahead count as usage, each for its "
            "time limit.");
        if (const char* const note = order_.why_aside(job)) result.notes.emplace_back(note);
        return result;
    }

private:
    [[nodiscard]] JobContext by_position(const Job& job, JobContext context) const {
        if (job.state == JobState::running) return context;
        const Index position = order_.position(job);
        const double ahead = order_.eligible_ahead(position);
        if (order_.holds_eligible(position)) {
            context.fair_share = 1 - ahead / order_.eligible;
        } else {
            // As one job more in that queue; the fraction keeps such jobs in order.
            const double fraction = position / (order_.count + 1.0);
            context.fair_share = 1 - (ahead + fraction) / (order_.eligible + 1.0);
        }
        return context;
    }

    dry_run::Positions order_;
};

}  // namespace

Usage expected_usage(const Job& job, const Cluster& cluster, Time now) {
    if (bounded_or(job.time_limit, Seconds{0}) == Seconds{0}) {
        return job.billing * in_seconds(assumed_limit(job, cluster));
    }
    const bool started = job.state == JobState::running && job.start != no_time;
    const Seconds used =
        started ? std::clamp(now - job.start, Seconds{0}, job.time_limit) : Seconds{0};
    return job.billing * in_seconds(job.time_limit - used);
}

std::shared_ptr<const Ranking> interleaved(const RankInput& input) {
    const auto dealt = [&](dry_run::Blocked blocked) {
        dry_run::Backlogs backlogs = gather_backlogs(input, blocked);
        deal_by_fair_share(input, backlogs);
        return backlogs;
    };
    dry_run::Positions order =
        dealt(dry_run::Blocked::left_out).order([&] { return dealt(dry_run::Blocked::included); });
    return std::make_shared<InterleavedSum>(input.cluster.settings, std::move(order));
}

}  // namespace fairway::multifactor
