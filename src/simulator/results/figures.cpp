// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <string_view>
#include <tuple>

#include "core/levels.hpp"
#include "simulator/results/share_owed.hpp"

namespace fairway::simulator {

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

Division by_pool(const std::vector<FinishedJob>& runs, const Cluster& cluster) {
    Division division;
    for (const UsagePool& pool : cluster.pools) division.names.push_back(pool.name);
    division.part_of.reserve(runs.size());
    for (const FinishedJob& run : runs) division.part_of.push_back(cluster.pool_of(run.partition));
    return division;
}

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

}  // namespace fairway::simulator
