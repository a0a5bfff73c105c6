// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/bill.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/billing.hpp"
#include "rules/time_limit.hpp"

namespace fairway::forecast {
namespace {

Price price_of(const Cluster& cluster, const Job& job, const submit::Allocation& allocation) {
    const std::vector<std::uint64_t>& tres = allocation.tres;
    Price price{.rate = billing_rate(cluster, job.partition, job.qos, tres),
                .node = allocation.node};
    for (std::size_t at = 0; at < tres.size(); ++at) {
        if (tres[at] == 0 || at == tres_index::billing) continue;
        price.tres += fmt::format("{}{}={}{}", price.tres.empty() ? "" : ",", cluster.tres[at],
                                  tres[at], at == tres_index::memory ? "M" : "");
    }
    return price;
}

}  // namespace

Bill bill_for(const Cluster& cluster, const submit::Prospect& prospect, std::uint32_t tasks) {
    const Job& job = prospect.record.job;
    Bill bill{.account = prospect.record.account,
              .obstacles = prospect.obstacles,
              .doubt = std::string{prospect.doubt},
              .tasks = std::max(tasks, 1U),
              .notes = prospect.notes};
    bill.notes.insert(bill.notes.end(), prospect.price_notes.begin(), prospect.price_notes.end());
    if (job.partition != no_index) bill.partition = cluster.partitions[job.partition].name;
    if (job.qos != no_index) {
        bill.qos = cluster.qos[job.qos].name;
        bill.usage_factor = cluster.qos[job.qos].usage_factor;
    }
    if (bill.never()) return bill;
    bill.time = bounded_or(job.time_limit, std::chrono::days{1});
    if (bill.time != job.time_limit) {
        bill.notes.emplace_back("The job has no time limit, and is taken to run for a day.");
    }
    std::vector<Price> prices;
    prices.reserve(prospect.allocations.size());
    for (const auto& one : prospect.allocations) prices.push_back(price_of(cluster, job, one));
    if (prices.empty()) prices.push_back(price_of(cluster, job, {prospect.record.tres}));
    bill.price = prices.front();
    bill.cheapest = std::ranges::min(prices, {}, &Price::rate);
    bill.dearest = std::ranges::max(prices, {}, &Price::rate);
    return bill;
}

}  // namespace fairway::forecast
