// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <string>
#include <vector>

#include "simulator/results/contested_time.hpp"
#include "simulator/results/finished_job.hpp"
#include "simulator/results/summary.hpp"

namespace fairway::simulator {

[[nodiscard]] double quantile(const std::vector<double>& sorted, double part);
[[nodiscard]] Waits waits_of(const std::vector<double>& sorted);

/// A way to divide the runs.
struct Division {
    std::vector<std::string> names;
    /// By run, a position in `names`.
    std::vector<Index> part_of;
    /// Indexed like `names`, or empty.
    std::vector<double> owed;
};

/// By association: its part of the shares, among those who have runs.
[[nodiscard]] std::vector<double> owed_among(const std::vector<FinishedJob>& runs,
                                             const ShareTree& tree);

/// By account or by user. `owed` is by association.
[[nodiscard]] Division by_name(const std::vector<FinishedJob>& runs, const Cluster& cluster,
                               const std::vector<double>& owed, std::string AssociationName::*name);
/// 1 CPU, 2-4, 5-16, 17-64 and so on.
[[nodiscard]] Division by_size(const std::vector<FinishedJob>& runs);
[[nodiscard]] Division by_pool(const std::vector<FinishedJob>& runs, const Cluster& cluster);

/// `runs` come shortest wait first. The result is indexed like `division.names`.
[[nodiscard]] std::vector<Figures> figures_of(const std::vector<FinishedJob>& runs,
                                              const Division& division,
                                              const ContestedTime& contested_time,
                                              double cpu_seconds);

void sort_by_usage(std::vector<Figures>& rows);

/// Sets `competed` and `fairness`. `claims` is by association.
void add_claims(std::vector<Figures>& rows, const Cluster& cluster, std::span<const Claim> claims,
                std::string AssociationName::*name);

}  // namespace fairway::simulator
