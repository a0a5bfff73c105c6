// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "core/levels.hpp"
#include "simulator/results/contested_time.hpp"
#include "simulator/results/share_owed.hpp"
#include "simulator/results/timeline.hpp"

namespace fairway::simulator {
namespace {

double quantile(const std::vector<double>& sorted, double part) {
    if (sorted.empty()) return 0;
    const double place = part * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    const std::size_t above = std::min(below + 1, sorted.size() - 1);
    return sorted[below] + (place - static_cast<double>(below)) * (sorted[above] - sorted[below]);
}

Waits waits_of(const std::vector<double>& sorted) {
    return {.mean = fraction(std::accumulate(sorted.begin(), sorted.end(), 0.0),
                             static_cast<double>(sorted.size())),
            .median = quantile(sorted, 0.5),
            .p95 = quantile(sorted, 0.95),
            .longest = quantile(sorted, 1)};
}

/// A way to divide the runs.
struct Division {
    std::vector<std::string> names;
    /// By run, a position in `names`.
    std::vector<Index> part_of;
    /// Indexed like `names`, or empty.
    std::vector<double> owed;
};

Division by_name(const std::vector<FinishedJob>& runs, const Cluster& cluster,
                 const std::vector<double>& owed, std::string AssociationName::*name) {
    Division division;
    std::map<std::string, Index> positions;
    std::vector<Index> by_association(cluster.tree.size(), no_index);
    division.part_of.reserve(runs.size());
    for (const FinishedJob& run : runs) {
        Index& part = by_association[run.association];
        if (part == no_index) {
            const auto [entry, is_new] = positions.try_emplace(
                cluster.names[run.association].*name, static_cast<Index>(positions.size()));
            if (is_new) division.names.push_back(entry->first);
            part = entry->second;
            division.owed.resize(positions.size());
            division.owed[part] += owed[run.association];
        }
        division.part_of.push_back(part);
    }
    return division;
}

/// 1 CPU, 2-4, 5-16, 17-64 and so on.
Division by_size(const std::vector<FinishedJob>& runs) {
    Division division{.names = {"1"}};
    division.part_of.reserve(runs.size());
    for (const FinishedJob& run : runs) {
        const auto part = static_cast<Index>((std::bit_width(std::max(run.cpus, 1U) - 1) + 1) / 2);
        while (division.names.size() <= part) {
            const std::uint64_t most = std::uint64_t{1} << (2 * division.names.size());
            division.names.push_back(fmt::format("{}-{}", most / 4 + 1, most));
        }
        division.part_of.push_back(part);
    }
    return division;
}

/// `runs` come shortest wait first. The result is indexed like `division.names`.
std::vector<Figures> figures_of(const std::vector<FinishedJob>& runs, const Division& division,
                                const ContestedTime& contested_time, double cpu_seconds) {
    struct Sums {
        std::vector<double> waits;
        double slowdown = 0;
        double cpu_seconds = 0;
        Usage usage = 0;
        Usage contested = 0;
    };
    constexpr double shortest_run = 10;
    std::vector<Sums> parts(division.names.size());
    Sums all;
    for (std::size_t at = 0; at < runs.size(); ++at) {
        const FinishedJob& run = runs[at];
        Sums& sums = parts[division.part_of[at]];
        const double wait = run.start - run.arrival;
        const double length = run.end - run.start;
        sums.waits.push_back(wait);
        sums.slowdown += std::max(1.0, (wait + length) / std::max(length, shortest_run));
        sums.cpu_seconds += run.cpus * length;
        sums.usage += run.billing * length;
        sums.contested += run.billing * contested_time.seconds_between(run.start, run.end);
    }
    for (const Sums& sums : parts) {
        all.usage += sums.usage;
        all.contested += sums.contested;
    }
    std::vector<Figures> result;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        const Sums& sums = parts[at];
        result.push_back(
            {.name = division.names[at],
             .jobs = sums.waits.size(),
             .waits = waits_of(sums.waits),
             .bounded_slowdown = fraction(sums.slowdown, static_cast<double>(sums.waits.size())),
             .utilisation = fraction(sums.cpu_seconds, cpu_seconds),
             .share_received = fraction(sums.usage, all.usage)});
        if (all.contested > 0) result.back().share_contested = sums.contested / all.contested;
        if (!division.owed.empty()) result.back().share_owed = division.owed[at];
    }
    return result;
}

void sort_by_usage(std::vector<Figures>& rows) {
    std::sort(rows.begin(), rows.end(), [](const Figures& left, const Figures& right) {
        return std::tie(right.share_received, left.name) <
               std::tie(left.share_received, right.name);
    });
}

/// The jobs that ran, shortest wait first. Sets the summary's times and recorded waits.
std::vector<FinishedJob> collect_runs(const Trace& trace, const Replay& replay, Summary& summary) {
    std::vector<FinishedJob> runs;
    std::vector<double> recorded;
    summary.begin = Time::max();
    for (std::size_t at = 0; at < trace.jobs.size(); ++at) {
        if (replay.jobs[at].ran()) summary.begin = std::min(summary.begin, trace.jobs[at].eligible);
    }
    summary.end = summary.begin;
    runs.reserve(trace.jobs.size());
    for (std::size_t at = 0; at < trace.jobs.size(); ++at) {
        const TraceJob& job = trace.jobs[at];
        const Outcome& outcome = replay.jobs[at];
        if (!outcome.ran()) continue;
        const Tick arrival = ticks(job.eligible - summary.begin);
        const Tick start = arrival + ticks(outcome.wait);
        runs.push_back({outcome.billing, outcome.association, outcome.cpus, arrival, start,
                        start + ticks(job.run_time)});
        summary.end = std::max(summary.end, summary.begin + Seconds{runs.back().end});
        if (job.recorded_wait >= Seconds{0}) recorded.push_back(in_seconds(job.recorded_wait));
    }
    if (runs.empty()) summary.begin = summary.end = no_time;
    std::sort(recorded.begin(), recorded.end());
    if (!recorded.empty()) summary.recorded = waits_of(recorded);
    std::stable_sort(runs.begin(), runs.end(),
                     [](const FinishedJob& left, const FinishedJob& right) {
                         return left.start - left.arrival < right.start - right.arrival;
                     });
    return runs;
}

std::vector<double> wait_percentiles(const std::vector<FinishedJob>& runs) {
    std::vector<double> waits;
    waits.reserve(runs.size());
    for (const FinishedJob& run : runs) waits.push_back(run.start - run.arrival);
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
    const std::vector<FinishedJob> runs = collect_runs(trace, replay, summary);
    const Seconds span = summary.end - summary.begin;
    const double cpu_seconds = cluster.capacity.usable_cpus * in_seconds(span);

    std::vector<bool> active(cluster.tree.size());
    for (const FinishedJob& run : runs) active[run.association] = true;
    const std::vector<double> owed = shares_owed(cluster.tree, active);
    const Division users = by_name(runs, cluster, owed, &AssociationName::user);
    const Division accounts = by_name(runs, cluster, owed, &AssociationName::account);
    const Division whole{.names = {"all"}, .part_of = std::vector<Index>(runs.size()), .owed = {1}};
    const ContestedTime among_users{runs, users.part_of};

    summary.overall = figures_of(runs, whole, among_users, cpu_seconds).front();
    summary.users = figures_of(runs, users, among_users, cpu_seconds);
    summary.accounts =
        figures_of(runs, accounts, ContestedTime{runs, accounts.part_of}, cpu_seconds);
    summary.sizes = figures_of(runs, by_size(runs), among_users, cpu_seconds);
    std::erase_if(summary.sizes, [](const Figures& size) { return size.jobs == 0; });
    sort_by_usage(summary.users);
    sort_by_usage(summary.accounts);
    summary.percentiles = wait_percentiles(runs);

    std::vector<Index> line_of(cluster.tree.size(), no_index);
    const std::size_t lines = std::min(summary.accounts.size(), timeline_accounts);
    for (Index line = 0; line < lines; ++line) {
        for (std::size_t at = 0; at < line_of.size(); ++at) {
            if (cluster.names[at].account == summary.accounts[line].name) line_of[at] = line;
        }
    }
    summary.timeline = make_timeline(runs, span, cluster.capacity.usable_cpus, line_of, lines);
    return summary;
}

}  // namespace fairway::simulator
