// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/budget/budget.hpp"
#include "analysis/submit/prospect.hpp"

namespace fairway::forecast {

/// What a job is billed each second on one choice of nodes.
struct Price {
    /// Such as "cpu=1,mem=65536M,node=1".
    std::string tres;
    /// With the QOS's UsageFactor applied.
    BillingRate rate = 0;
    /// One of the nodes; empty if the source does not show them.
    std::string node;
};

/// What a job is charged in one partition and QOS if it runs to its time limit.
struct Bill {
    /// Empty if the source has none.
    std::string partition;
    std::string qos;
    std::string account;
    /// Why it can never run there, as clauses. The figures below then mean nothing.
    std::vector<std::string> obstacles;
    /// The likeliest, and the ends of the range.
    Price price;
    Price cheapest;
    Price dearest;
    /// What makes these an estimate, as a noun; empty if nothing does.
    std::string doubt;
    Seconds time{0};
    double usage_factor = 1;
    /// Of an array; 1 for a plain job.
    std::uint32_t tasks = 1;
    /// What had to be assumed, as sentences.
    std::vector<std::string> notes;
    /// On the budgets that it is held to.
    std::vector<budget::Draw> draws;

    [[nodiscard]] bool never() const { return !obstacles.empty(); }

    /// For all tasks, before decay.
    [[nodiscard]] Usage total(const Price& at) const { return at.rate * in_seconds(time) * tasks; }
};

[[nodiscard]] Bill bill_for(const Cluster& cluster, const submit::Prospect& prospect,
                            std::uint32_t tasks);

}  // namespace fairway::forecast
