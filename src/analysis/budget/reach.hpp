// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/budget/budget.hpp"

namespace fairway::budget {

/// Which budgets the jobs of an association count against, in any partition and QOS open to it.
class Reach {
public:
    /// `snapshot` must outlive it.
    explicit Reach(const Snapshot& snapshot);

    /// Those of `associations`, of the accounts above them, and of the QOS that the users among
    /// them can come under.
    [[nodiscard]] std::vector<Budget> above(std::span<const Index> associations);

private:
    /// Pairs of a partition and a QOS.
    using Routes = std::vector<std::pair<Index, Index>>;

    [[nodiscard]] std::vector<Index> qos_open_to(Index user) const;
    [[nodiscard]] const Routes& routes_of(Index user);
    void add(const Job& job, bool only_new, Budgets& found) const;

    const Snapshot& snapshot_;
    Budgets all_;
    /// Indexed like the QOS.
    std::vector<bool> has_budget_;
    std::map<std::string, Index> qos_by_name_;
    /// By association, the QOS that its jobs in the queue are under.
    std::map<Index, std::set<Index>> qos_in_use_;
    /// By account, the association's partition, and the QOS open to it.
    std::map<std::tuple<Index, std::string, std::vector<Index>>, Routes> routes_;
};

}  // namespace fairway::budget
