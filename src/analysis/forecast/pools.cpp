// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/pools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "base/wording.hpp"
#include "core/pool_view.hpp"
#include "report/pools.hpp"
#include "rules/defaults.hpp"

namespace fairway::forecast {

Index choose_pool(const Snapshot& snapshot, const std::optional<std::string>& typed,
                  Index association, std::vector<Bill>& bills) {
    const Cluster& cluster = snapshot.cluster;
    const Index asked = typed ? find_pool(snapshot, *typed) : no_index;
    if (cluster.pools.empty()) return no_index;
    const auto pool_of = [&](const Bill& bill) {
        return pool_of_partition(cluster.pools, bill.partition);
    };
    if (bills.empty()) {
        if (asked != no_index) return asked;
        const std::string& own = cluster.names[association].partition;
        return own.empty() ? cluster.pool_of(default_partition(cluster))
                           : pool_of_partition(cluster.pools, own);
    }
    if (asked == no_index) return pool_of(bills.front());
    const auto there = std::ranges::find_if(
        bills, [&](const Bill& bill) { return !bill.never() && pool_of(bill) == asked; });
    if (there == bills.end()) {
        throw std::runtime_error(
            fmt::format("the job cannot run{}; choose its partition with -p, or leave out --pool",
                        in_pool(cluster, asked)));
    }
    std::rotate(bills.begin(), there, there + 1);
    return asked;
}

std::string other_pools_note(const Snapshot& snapshot, Index pool, Index association) {
    const std::vector<RatedPool> rated = present_pools(snapshot);
    std::vector<std::string> others;
    for (Index other = 0; other < rated.size(); ++other) {
        const double factor = rated[other].standings.rows[association].fair_share;
        if (other == pool || std::isnan(factor)) continue;
        others.push_back(fmt::format("{:.6f}{}", factor, in_pool(snapshot.cluster, other)));
    }
    return fmt::format(
        "{} has its own usage, and only what runs there counts here.{} --pool chooses "
        "another.",
        pool_title(snapshot.cluster, pool),
        others.empty() ? "" : " FairShare is " + listed(others) + ".");
}

}  // namespace fairway::forecast
