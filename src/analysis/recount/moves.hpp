// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/recount/count.hpp"

namespace fairway::recount {

/// An association's figures, with the usage of all below it.
struct Figures {
    Usage before = 0;
    Usage after = 0;
    /// Unset where there is none, or it cannot be worked out.
    std::optional<double> fair_share_before;
    std::optional<double> fair_share_after;
    /// By more than the time since the controller's last cycle explains.
    bool usage_moves = false;

    /// 0 to 1; 0 if it does not show in sshare's six decimals.
    [[nodiscard]] double fair_share_move() const;
    [[nodiscard]] bool moves() const { return usage_moves || fair_share_move() > 0; }
};

struct Row {
    Index association = no_index;
    /// With pools, this has no FairShare.
    Figures whole;
    /// Indexed like `Cluster::pools`.
    std::vector<Figures> pools;
    /// Its own usage less what its runs weigh at the prices that were charged. It is negative if
    /// the records explain more than there is.
    Usage unexplained = 0;

    [[nodiscard]] bool moves() const;
};

/// A GrpTRESMins or GrpWall, in minutes.
struct BudgetMove {
    /// Such as "physics" or "QOS grant".
    std::string owner;
    /// A TRES, or "wall".
    std::string resource;
    double limit = 0;
    double before = 0;
    double after = 0;
};

struct Moves {
    /// For each association that has or would have usage, or would move; the largest moves first.
    std::vector<Row> rows;
    std::vector<BudgetMove> budgets;
    /// The sums over the associations that could be recounted.
    Usage before = 0;
    Usage after = 0;
    Usage unexplained = 0;
    std::vector<std::string> unseen;
};

/// How far the figures can be compared.
struct Sight {
    /// The snapshot's usage is of its very moment, and not of the cycle before.
    bool is_exact = false;
    bool sees_all_jobs = true;
};

[[nodiscard]] Moves find_moves(const Count& count, Sight sight);

}  // namespace fairway::recount
