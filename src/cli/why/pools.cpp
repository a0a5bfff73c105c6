// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/why/pools.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

#include "cli/why/printing.hpp"
#include "core/pool_view.hpp"
#include "report/pools.hpp"

namespace fairway::cli {
namespace {

/// Empty if the answer is about the whole site.
std::vector<Index> pools_asked(const Snapshot& snapshot, const StandingQuestion& question) {
    std::vector<Index> pools(snapshot.cluster.pools.size());
    std::iota(pools.begin(), pools.end(), 0);
    if (question.pool) pools.assign(1, find_pool(snapshot, *question.pool));
    std::erase(pools, no_index);
    return pools;
}

}  // namespace

std::vector<std::string> print_standing_by_pool(const why::Inquiry& inquiry,
                                                const StandingQuestion& question) {
    const std::vector<Index> pools = pools_asked(inquiry.snapshot, question);
    if (pools.empty()) print_standing(inquiry, question);
    std::vector<std::string> unseen = inquiry.snapshot.unseen;
    for (const Index pool : pools) {
        const Snapshot view = view_of_pool(inquiry.snapshot, pool);
        const why::Inquiry within{view};
        // An unknown name must fail before anything is printed.
        if (pool == pools.front()) static_cast<void>(standing_report(within, question));
        if (pool != pools.front()) print("\n");
        print_line(pool_title(inquiry.cluster, pool) + ":", Style::cyan);
        print_standing(within, question);
        for (const std::string& gap : view.unseen) {
            if (std::ranges::count(unseen, gap) == 0) unseen.push_back(gap);
        }
    }
    return unseen;
}

Json standing_report_by_pool(const why::Inquiry& inquiry, const StandingQuestion& question) {
    const std::vector<Index> pools = pools_asked(inquiry.snapshot, question);
    if (pools.empty()) return standing_report(inquiry, question);
    Json all = Json::array();
    for (const Index pool : pools) {
        const Snapshot view = view_of_pool(inquiry.snapshot, pool);
        Json& one = all.emplace_back(standing_report(why::Inquiry{view}, question));
        one["pool"] = view.viewed_pool;
        one["partitions"] = partitions_of_pool(inquiry.cluster, pool);
    }
    Json report = all.front();
    report["pools"] = std::move(all);
    return report;
}

}  // namespace fairway::cli
