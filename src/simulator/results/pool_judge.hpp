// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "simulator/results/fairness.hpp"
#include "simulator/results/finished_job.hpp"
#include "simulator/results/summary.hpp"

namespace fairway::simulator {

/// Fair share owes nothing across pools, so each is judged alone and with its own shares.
class PoolJudge {
public:
    PoolJudge(const std::vector<FinishedJob>& runs, const Cluster& cluster);

    /// By association.
    [[nodiscard]] std::vector<double> owed() const;

    /// Fills the `accounts` and the fairness of `summary.pools`, and returns all their competitions
    /// as one.
    Competition judge(Summary& summary, std::span<const Index> line_of, double cpu_seconds) const;

private:
    const Cluster& cluster_;
    std::vector<std::vector<FinishedJob>> runs_;
    std::vector<ShareTree> trees_;
    std::vector<std::vector<double>> owed_;
};

}  // namespace fairway::simulator
