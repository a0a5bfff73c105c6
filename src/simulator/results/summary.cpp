// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <span>
#include <string_view>

#include "core/levels.hpp"
#include "core/pools.hpp"
#include "simulator/results/contested_time.hpp"
#include "simulator/results/fairness.hpp"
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
        std::size_t interrupted = 0;
        double lost = 0;
    };
    constexpr double shortest_run = 10;
    std::vector<Sums> parts(division.names.size());
    Sums all;
    for (std::size_t at = 0; at < runs.size(); ++at) {
        const FinishedJob& run = runs[at];
        Sums& sums = parts[division.part_of[at]];
        const double length = run.end - run.start;
        if (run.has_wait()) {
            sums.waits.push_back(run.wait);
            const double response = static_cast<double>(run.wait) + run.suspended + run.worked;
            sums.slowdown += std::max(1.0, response / std::max<double>(run.worked, shortest_run));
        }
        sums.interrupted += run.interrupted ? 1 : 0;
        sums.lost += run.cpus * static_cast<double>(run.lost);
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
             .share_received = fraction(sums.usage, all.usage),
             .interrupted = sums.interrupted,
             .lost_cpu_seconds = sums.lost});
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

void add_claims(std::vector<Figures>& rows, const Cluster& cluster, std::span<const Claim> claims,
                std::string AssociationName::*name) {
    std::map<std::string_view, Claim> claim_of;
    for (std::size_t at = 0; at < claims.size(); ++at) {
        if (claims[at].owed + claims[at].received > 0)
            claim_of[cluster.names[at].*name] += claims[at];
    }
    const bool competed = !claim_of.empty();
    for (Figures& row : rows) {
        const Claim claim = claim_of[row.name];
        if (competed) row.competed = claim;
        row.fairness = claim.received < claim.owed ? claim.received / claim.owed : 1;
    }
}

std::vector<double> owed_among(const std::vector<FinishedJob>& runs, const ShareTree& tree) {
    std::vector<bool> active(tree.size());
    for (const FinishedJob& run : runs) active[run.association] = true;
    return shares_owed(tree, std::move(active));
}

/// Fair share owes nothing across pools, so each is judged alone and with its own shares.
class PoolJudge {
public:
    PoolJudge(const std::vector<FinishedJob>& runs, const Cluster& cluster)
        : cluster_(cluster), runs_(cluster.pools.size()) {
        for (const FinishedJob& run : runs) runs_[cluster.pool_of(run.partition)].push_back(run);
        for (Index pool = 0; pool < runs_.size(); ++pool) {
            trees_.push_back(pool_tree(pooled_tree(cluster), pool));
            owed_.push_back(owed_among(runs_[pool], trees_.back()));
        }
    }

    /// By association.
    [[nodiscard]] std::vector<double> owed() const {
        std::vector<double> all(cluster_.tree.size());
        Usage total = 0;
        for (Index pool = 0; pool < runs_.size(); ++pool) {
            Usage usage = 0;
            for (const FinishedJob& run : runs_[pool]) usage += run.billing * (run.end - run.start);
            for (std::size_t at = 0; at < all.size(); ++at) all[at] += usage * owed_[pool][at];
            total += usage;
        }
        for (double& part : all) part = fraction(part, total);
        return all;
    }

    /// Fills the `accounts` and the fairness of `summary.pools`, and returns all their competitions
    /// as one.
    Competition judge(Summary& summary, std::span<const Index> line_of, double cpu_seconds) const {
        Competition all = competition_of({}, cluster_.tree, summary.timeline, line_of);
        for (Index pool = 0; pool < runs_.size(); ++pool) {
            const std::vector<FinishedJob>& runs = runs_[pool];
            const Competition own = competition_of(runs, trees_[pool], summary.timeline, line_of);
            auto& [overall, accounts] = summary.pools[pool];
            const Division division =
                by_name(runs, cluster_, owed_[pool], &AssociationName::account);
            accounts =
                figures_of(runs, division, ContestedTime{runs, division.part_of}, cpu_seconds);
            sort_by_usage(accounts);
            if (own.usage == 0) continue;
            overall.fairness = own.fairness;
            add_claims(accounts, cluster_, own.claims, &AssociationName::account);
            all.add(own);
        }
        return all;
    }

private:
    const Cluster& cluster_;
    std::vector<std::vector<FinishedJob>> runs_;
    std::vector<ShareTree> trees_;
    std::vector<std::vector<double>> owed_;
};

Division by_pool(const std::vector<FinishedJob>& runs, const Cluster& cluster) {
    Division division;
    for (const UsagePool& pool : cluster.pools) division.names.push_back(pool.name);
    division.part_of.reserve(runs.size());
    for (const FinishedJob& run : runs) division.part_of.push_back(cluster.pool_of(run.partition));
    return division;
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
