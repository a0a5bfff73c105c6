// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/queue/limit_demands.hpp"

#include <algorithm>

namespace fairway::simulator {
namespace {

/// All that a limit shared with other jobs reads of a request. More is never easier to allow.
std::vector<double> amounts_asked(const LimitRequest& request) {
    std::vector<double> amounts;
    if (request.limits == nullptr) return amounts;
    bool counts_time = false;
    for (const Bound& bound : request.limits->at(LimitStage::running)) {
        if (bound.overridden || bound.kind->scope == LimitScope::job) continue;
        amounts.push_back(amount_of(bound, request.tres));
        counts_time = counts_time || is_time(bound.kind->measure);
    }
    amounts.push_back(request.shares_nodes ? 0 : 1);
    if (counts_time) {
        const bool is_cut = request.least_time > Seconds{0};
        amounts.push_back(in_seconds(request.time_limit));
        amounts.push_back(in_seconds(is_cut ? request.least_time : request.time_limit));
    }
    return amounts;
}

}  // namespace

LimitDemands::Entry& LimitDemands::add(const LimitRequest& request) {
    Entry& entry = *table_.try_emplace(amounts_asked(request), Demand{request}).first;
    if (entry.second.jobs++ == 0 && !exceeds_a_least(entry)) least_.clear();
    return entry;
}

void LimitDemands::remove(Entry& entry) {
    if (--entry.second.jobs > 0) return;
    if (std::find(least_.begin(), least_.end(), &entry) != least_.end()) least_.clear();
    table_.erase(table_.find(entry.first));
}

bool LimitDemands::exceeds_a_least(const Entry& entry) const {
    return std::any_of(least_.begin(), least_.end(), [&](const Entry* least) {
        return std::ranges::equal(least->first, entry.first, std::less_equal{});
    });
}

bool LimitDemands::all_stopped(const LimitTest& allows) {
    if (least_.empty()) {
        // The table's order puts a demand after all that it exceeds.
        for (const Entry& entry : table_) {
            if (!exceeds_a_least(entry)) least_.push_back(&entry);
        }
    }
    return std::none_of(least_.begin(), least_.end(),
                        [&](const Entry* least) { return allows(least->second.request); });
}

}  // namespace fairway::simulator
