// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/summary.hpp"

#include <algorithm>
#include <span>

#include "simulator/results/figures.hpp"
#include "simulator/results/pool_judge.hpp"
#include "simulator/results/timeline.hpp"

namespace fairway::simulator {
namespace {

/// The waits that the trace records for the jobs that started in the replay.
std::optional<Waits> recorded_waits(const Trace& trace, const Replay& replay) {
    std::vector<double> recorded;
    for (std::size_t at = 0; at < trace.jobs.size(); ++at) {
        const TraceJob& job = trace.jobs[at];
        if (replay.jobs[at].ran() && job.recorded_wait >= Seconds{0} && !was_running(trace, job)) {
            recorded.push_back(in_seconds(job.recorded_wait));
        }
    }
    if (recorded.empty()) return std::nullopt;
    std::sort(recorded.begin(), recorded.end());
    return waits_of(recorded);
}

/// Of their positions, and the same on every machine of a job array.
std::uint32_t digest_of_skipped(const Replay& replay) {
    constexpr std::uint32_t prime = 16777619;
    std::uint32_t digest = 0;
    for (std::uint32_t at = 0; at < replay.jobs.size(); ++at) {
        if (!replay.jobs[at].ran()) digest = (digest ^ (at + 1)) * prime;
    }
    return digest;
}

void add_fairness(Summary& summary, const Competition& competition, const Cluster& cluster) {
    if (summary.users.size() > 1 || summary.accounts.size() > 1) {
        summary.usage_competed = competition.usage;
        summary.overall.fairness = competition.fairness;
        add_claims(summary.accounts, cluster, competition.claims, &AssociationName::account);
        add_claims(summary.users, cluster, competition.claims, &AssociationName::user);
    }
    summary.timeline.owed = summary.timeline.shares;
    for (std::size_t line = 0; line < summary.timeline.owed.size(); ++line) {
        std::vector<double>& owed = summary.timeline.owed[line];
        std::transform(
            owed.begin(), owed.end(), competition.shortfalls[line].begin(), owed.begin(),
            [](double share, double shortfall) { return std::clamp(share + shortfall, 0.0, 1.0); });
    }
}

/// By association: the position of its account among those of the timeline, or `no_index`.
std::vector<Index> timeline_lines(const Cluster& cluster, std::span<const Figures> accounts) {
    std::vector<Index> line_of(cluster.tree.size(), no_index);
    for (Index line = 0; line < accounts.size(); ++line) {
        for (std::size_t at = 0; at < line_of.size(); ++at) {
            if (cluster.names[at].account == accounts[line].name) line_of[at] = line;
        }
    }
    return line_of;
}

std::vector<double> wait_percentiles(const std::vector<FinishedJob>& runs) {
    std::vector<double> waits;
    waits.reserve(runs.size());
    for (const FinishedJob& run : runs) {
        if (run.has_wait()) waits.push_back(run.wait);
    }
    std::vector<double> result;
    for (int percent = 0; percent <= 100; ++percent) {
        result.push_back(quantile(waits, percent / 100.0));
    }
    return result;
}

}  // namespace

Summary summarise(const Trace& trace, const Replay& replay) {
    Summary summary;
    const Cluster& cluster = replay.cluster;
    summary.begin = summary.end = replay_begin(trace, replay);
    const std::vector<FinishedJob> runs = finished_jobs(trace, replay, summary.begin);
    for (const FinishedJob& run : runs) {
        summary.end = std::max(summary.end, summary.begin + Seconds{run.end});
    }
    summary.recorded = recorded_waits(trace, replay);
    summary.skipped_digest = digest_of_skipped(replay);
    const Seconds span = summary.end - summary.begin;
    const double cpu_seconds = cluster.capacity.usable_cpus * in_seconds(span);

    std::optional<PoolJudge> pools;
    if (!cluster.pools.empty()) pools.emplace(runs, cluster);
    const std::vector<double> owed = pools ? pools->owed() : owed_among(runs, cluster.tree);
    const Division users = by_name(runs, cluster, owed, &AssociationName::user);
    const Division accounts = by_name(runs, cluster, owed, &AssociationName::account);
    const Division whole{.names = {"all"}, .part_of = std::vector<Index>(runs.size()), .owed = {1}};
    const ContestedTime among_users{runs, users.part_of};

    summary.overall = figures_of(runs, whole, among_users, cpu_seconds).front();
    summary.users = figures_of(runs, users, among_users, cpu_seconds);
    summary.accounts =
        figures_of(runs, accounts, ContestedTime{runs, accounts.part_of}, cpu_seconds);
    summary.sizes = figures_of(runs, by_size(runs), among_users, cpu_seconds);
    std::erase_if(summary.sizes,
                  [](const Figures& size) { return size.jobs == 0 && size.utilisation == 0; });
    sort_by_usage(summary.users);
    sort_by_usage(summary.accounts);
    summary.percentiles = wait_percentiles(runs);

    const std::size_t lines = std::min(summary.accounts.size(), timeline_accounts);
    const std::vector<Index> line_of =
        timeline_lines(cluster, std::span{summary.accounts}.first(lines));
    summary.timeline = make_timeline(runs, span, cluster.capacity.usable_cpus, line_of, lines);
    if (pools) {
        for (Figures& each : figures_of(runs, by_pool(runs, cluster), among_users, cpu_seconds))
            summary.pools.push_back({.overall = std::move(each)});
    }
    add_fairness(summary,
                 pools ? pools->judge(summary, line_of, cpu_seconds)
                       : competition_of(runs, cluster.tree, summary.timeline, line_of),
                 cluster);
    return summary;
}

}  // namespace fairway::simulator
