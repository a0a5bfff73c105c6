// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include <span>
#include <vector>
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
dry_run::Backlogs gather_backlogs(const RankInput& input, std::span<const Job> jobs,
                                  dry_run::Blocked blocked) {
    Settings others = input.cluster.settings;
    others.weights.fair_share = others.weights.association = 0;
    others.weights.tres.clear();
    // Making these reads the whole tree.
    std::optional<JobContexts> contexts;
    if (others.weights.size > 0 || others.weights.partition > 0 || others.weights.qos > 0) {
        contexts.emplace(input.cluster, input.standings);
    }
    return {jobs, blocked, [&](const Job& job) {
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
    InterleavedSum(Settings settings, std::vector<dry_run::Positions> orders)
        : FactorSum(std::move(settings)), orders_(std::move(orders)) {}

    [[nodiscard]] Score score(const Job& job, const JobContext& context, Time now) const override {
        return FactorSum::score(job, by_position(job, context), now);
    }

    [[nodiscard]] std::uint32_t rescore(const Score& own, const Job& job, const JobContext& context,
                                        Time now) const override {
        if (orders_.size() > 1) return FactorSum::rescore(own, job, by_position(job, context), now);
        Terms terms = own.terms;
        weigh_choice(terms, job, context, settings());
        return as_priority(terms.sum());
    }

    [[nodiscard]] Explanation explain(const Cluster& cluster, const Job& job,
                                      const JobContext& context, Time now) const override {
        Explanation result = FactorSum::explain(cluster, job, by_position(job, context), now);
        if (job.state == JobState::running) return result;
        const dry_run::Positions& order = order_in(context);
        for (Term& term : result.terms) {
            if (term.kind != TermKind::fair_share) continue;
            term.cause = fmt::format(
                "interleave ranks {} of {} jobs ahead of it{}; its association has FairShare "
                "{:.6f}",
                order.eligible_ahead(order.position(job)), order.eligible,
                in_pool(cluster, context.pool), context.fair_share);
        }
        result.notes.emplace_back(
            "With interleave, running jobs and the jobs ranked ahead count as usage, each for its "
            "time limit.");
        if (const char* const note = order.why_aside(job)) result.notes.emplace_back(note);
        return result;
    }

private:
    [[nodiscard]] const dry_run::Positions& order_in(const JobContext& context) const {
        return orders_[context.pool < orders_.size() ? context.pool : default_pool];
    }

    [[nodiscard]] JobContext by_position(const Job& job, JobContext context) const {
        if (job.state == JobState::running) return context;
        const dry_run::Positions& order = order_in(context);
        const Index position = order.position(job);
        const double ahead = order.eligible_ahead(position);
        if (order.holds_eligible(position)) {
            context.fair_share = 1 - ahead / order.eligible;
        } else {
            // As one job more in that queue; the fraction keeps such jobs in order.
            const double fraction = position / (order.count + 1.0);
            context.fair_share = 1 - (ahead + fraction) / (order.eligible + 1.0);
        }
        return context;
    }

    /// By pool; one at a site without pools.
    std::vector<dry_run::Positions> orders_;
};

dry_run::Positions dealt_order(const RankInput& input, std::span<const Job> jobs,
                               const ShareTree& tree, const Standings& standings) {
    const auto dealt = [&](dry_run::Blocked blocked) {
        dry_run::Backlogs backlogs = gather_backlogs(input, jobs, blocked);
        deal_by_fair_share(tree, standings, input.cluster.settings.flags.algorithm, backlogs);
        return backlogs;
    };
    return dealt(dry_run::Blocked::left_out).order([&] {
        return dealt(dry_run::Blocked::included);
    });
}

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
    std::vector<dry_run::Positions> orders;
    if (input.pools.empty()) {
        orders.push_back(dealt_order(input, input.jobs, input.cluster.tree, input.standings));
    }
    std::vector<std::vector<Job>> jobs(input.pools.size());
    if (!input.pools.empty()) {
        for (const Job& job : input.jobs) jobs[input.cluster.pool_of(job.partition)].push_back(job);
    }
    for (Index pool = 0; pool < input.pools.size(); ++pool) {
        const auto& [tree, standings] = input.pools[pool];
        orders.push_back(dealt_order(input, jobs[pool], tree, standings));
    }
    return std::make_shared<InterleavedSum>(input.cluster.settings, std::move(orders));
}

}  // namespace fairway::multifactor
