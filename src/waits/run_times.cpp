// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/run_times.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "rules/time_limit.hpp"

namespace fairway::waits {
namespace {

/// A job that is past its limit is still given this many seconds.
constexpr double least_left = 60;

int class_of_limit(Seconds limit) {
    const double seconds = in_seconds(bounded_or(limit, Seconds{0}));
    return seconds > 0 ? 1 + std::ilogb(seconds * seconds) : 0;
}

double planned_length(Seconds limit) {
    return in_seconds(bounded_or(limit, assumed_limit));
}

}  // namespace

double RunTimes::most_left(Seconds limit, Seconds elapsed) {
    return std::max(planned_length(limit) - in_seconds(elapsed), least_left);
}

double RunTimes::likely_left(Seconds limit, Seconds elapsed) const {
    const auto found = by_limit.find(class_of_limit(limit));
    if (found == by_limit.end()) return most_left(limit, elapsed);
    const Quantiles& parts = found->second;
    const double length = planned_length(limit);
    const auto* const longer = std::ranges::lower_bound(parts, in_seconds(elapsed) / length);
    if (longer == parts.end()) return most_left(limit, elapsed);
    const double part =
        std::accumulate(longer, parts.end(), 0.0) / static_cast<double>(parts.end() - longer);
    return std::max(std::round(part * length - in_seconds(elapsed)), least_left);
}

void RunTimeLog::add(Seconds limit, Seconds run_time) {
    constexpr std::size_t kept = 400;
    std::deque<float>& parts = parts_used_[class_of_limit(limit)];
    parts.push_back(static_cast<float>(in_seconds(run_time) / planned_length(limit)));
    if (parts.size() > kept) parts.pop_front();
}

RunTimes RunTimeLog::summary() const {
    RunTimes result;
    for (const auto& [limits, latest] : parts_used_) {
        RunTimes::Quantiles quantiles{};
        if (latest.size() < quantiles.size()) continue;
        std::vector<float> parts{latest.begin(), latest.end()};
        std::ranges::sort(parts);
        for (std::size_t at = 0; at < quantiles.size(); ++at) {
            quantiles[at] = parts[(2 * at + 1) * parts.size() / (2 * quantiles.size())];
        }
        result.by_limit[limits] = quantiles;
    }
    return result;
}

}  // namespace fairway::waits
