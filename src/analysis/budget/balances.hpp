// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/budget/budget.hpp"

namespace fairway::budget {

/// What one person can still spend in an account or under a QOS.
struct Balance {
    std::string user;
    /// The account or the QOS. An association for one partition is "ACCOUNT (partition NAME)".
    std::string project;
    /// The least that is left of any budget on the way, in minutes.
    double left = 0;
};

/// The TRES that most budgets are set in; billing or else CPUs if there is a tie, and `no_index` if
/// all are GrpWall.
[[nodiscard]] Index usual_tres(const Budgets& budgets);

/// For the users among `associations`, by name and project, from the enforced budgets of `tres`.
[[nodiscard]] std::vector<Balance> balances_of(const Snapshot& snapshot,
                                               std::span<const Index> associations, Index tres);

}  // namespace fairway::budget
