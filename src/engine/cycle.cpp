// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/cycle.hpp"

#include <ctime>
#include <utility>

#include "core/pools.hpp"
#include "core/reset.hpp"

namespace fairway {

Time reset_boundary(ResetPeriod period, Time time) {
    return reset_boundary(period, time, [](Time at) {
        const std::time_t epoch = to_epoch(at);
        std::tm local{};
        localtime_r(&epoch, &local);
        return Seconds{local.tm_gmtoff};
    });
}

CycleSpan CycleClock::advance(Time now, HalfLife half_life, ResetPeriod period, bool reset_now) {
    // After the clock was set back, a reset that lies a little ahead must not happen twice, and
    // one far ahead must not block all others.
    if (last_reset > now + std::chrono::days{35}) last_reset = now;
    const Time boundary = reset_now ? now : reset_boundary(period, now);
    const bool resets = reset_now || (boundary != no_time && boundary > last_reset);
    if (resets) last_reset = boundary;
    return {std::exchange(decayed_to, now), now, resets ? boundary : no_time, half_life};
}

void Ranker::restore(std::string_view saved) {
    if (traits_.keeps_usage && !saved.empty()) policy_->restore(saved);
}

void Ranker::rank(const RankInput& input) {
    RankInput whole = input;
    if (input.pools.empty()) {
        rated_pools_ = rate_pools(pooled_tree(input.cluster), input.cluster.settings);
        whole.pools = rated_pools_;
    }
    ranking_ = policy_->rank(whole);
    cluster_ = &input.cluster;
    contexts_.emplace(input.cluster, input.standings, whole.pools);
}

}  // namespace fairway
