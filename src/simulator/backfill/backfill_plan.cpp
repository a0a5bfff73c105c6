// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/backfill/backfill_plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "simulator/wide_loop.hpp"

namespace fairway::simulator {
namespace {

constexpr std::size_t block_of_nodes = 64;

/// Calls `visit` with each node whose opening passes `test`. Which do is hard to foresee, so it
/// tests a block at once. `openings` has whole blocks.
void for_each_opening(std::span<const Tick> openings, auto test, auto visit) {
    wide_loop([=]() mutable {
        for (std::size_t first = 0; first < openings.size(); first += block_of_nodes) {
            std::array<std::uint8_t, block_of_nodes> passes{};
            for (std::size_t at = 0; at < block_of_nodes; ++at)
                passes[at] = static_cast<std::uint8_t>(test(openings[first + at]));
            // The product has the lowest bits of eight bytes in its highest byte.
            constexpr std::uint64_t gather = std::endian::native == std::endian::little
                                                 ? 0x0102040810204080
                                                 : 0x8040201008040201;
            std::uint64_t bits = 0;
            const auto words = std::bit_cast<std::array<std::uint64_t, block_of_nodes / 8>>(passes);
            for (std::size_t at = 0; at < words.size(); ++at)
                bits |= (words[at] * gather >> 56U) << (8 * at);
            for (; bits != 0; bits &= bits - 1)
                visit(static_cast<Index>(first) + static_cast<Index>(std::countr_zero(bits)));
        }
    });
}

}  // namespace

BackfillPlan::BackfillPlan(std::size_t nodes, const SchedulerSettings& settings, Time origin)
    : resolution_(ticks(settings.bf_resolution)),
      phase_(static_cast<Tick>(to_epoch(origin) % resolution_)),
      window_(ticks(settings.bf_window)),
      first_(nodes),
      last_(nodes),
      gaps_(nodes),
      widest_gap_(nodes),
      openings_((nodes + block_of_nodes - 1) / block_of_nodes * block_of_nodes, never),
      sorted_(nodes),
      open_(nodes) {}

void BackfillPlan::begin(Tick now) {
    now_ = now;
    window_end_ = rounded_down(now + window_);
    if (empty_) return;
    std::fill(first_.begin(), first_.end(), never);
    std::fill(last_.begin(), last_.end(), 0);
    for (const Index node : with_gaps_) {
        gaps_[node].clear();
        widest_gap_[node] = 0;
    }
    with_gaps_.clear();
    empty_ = true;
}

Tick BackfillPlan::rounded_down(Tick time) const {
    return time - (time + phase_) % resolution_;
}

Tick BackfillPlan::find_openings(std::span<const Tick> ready, Tick from, Tick length) {
    const Tick* const first = first_.data();
    const Tick* const last = last_.data();
    Tick* const openings = openings_.data();
    Tick least = wide_loop([=] {
        Tick soonest_of_all = never;
        for (std::size_t node = 0; node < ready.size(); ++node) {
            const Tick soonest = std::max(Tick{ready[node]}, Tick{from});
            const Tick behind = std::max(Tick{last[node]}, Tick{soonest});
            const Tick opening = soonest < first[node] - length ? soonest : behind;
            openings[node] = opening;
            soonest_of_all = std::min(Tick{soonest_of_all}, Tick{opening});
        }
        return soonest_of_all;
    });
    for (const Index node : with_gaps_) {
        if (widest_gap_[node] <= length) continue;
        for (const Gap& gap : gaps_[node]) {
            const Tick start = std::max({ready[node], from, gap.from});
            if (start < gap.until - length && start < openings[node]) {
                openings[node] = start;
                least = std::min(least, start);
            }
        }
    }
    return least;
}

Tick BackfillPlan::opening_for(std::uint32_t count, Tick least) {
    const Tick horizon = now_ + window_;
    if (least > horizon) return never;
    if (count == 1) return least;
    const std::span<const Tick> openings = openings_;
    const auto [at_once, in_window] = wide_loop([=] {
        std::uint32_t first = 0;
        std::uint32_t all = 0;
        for (const Tick opening : openings) {
            first += opening == least ? 1U : 0U;
            all += opening <= horizon ? 1U : 0U;
        }
        return std::pair{first, all};
    });
    if (at_once >= count) return least;
    if (in_window < count) return never;
    Tick* const later = sorted_.data();
    const std::size_t kept = in_window - at_once;
    for_each_opening(
        openings,
        [=](Tick opening) { return (opening > least ? 1U : 0U) & (opening <= horizon ? 1U : 0U); },
        [openings, next = later](Index node) mutable { *next++ = openings[node]; });
    // Choosing among them is slow, and the least or the greatest is often the one.
    if (count == in_window) return *std::max_element(later, later + kept);
    if (count == at_once + 1) return *std::min_element(later, later + kept);
    Tick* const wanted = later + (count - at_once - 1);
    std::nth_element(later, wanted, later + kept);
    return *wanted;
}

Tick BackfillPlan::earliest(std::span<const Tick> ready, std::uint32_t count, Tick length,
                            Tick from) {
    // An early opening may have closed again by the time that enough nodes have had one, so ask
    // again from that time until they all agree.
    for (;;) {
        const Tick least = find_openings(ready, from, length);
        from = opening_for(count, least);
        if (from == never || from == least) return from;
    }
}

std::span<const Index> BackfillPlan::open_at(Tick start) {
    Index* next = open_.data();
    for_each_opening(
        openings_, [=](Tick opening) { return opening == start; },
        [&](Index node) { *next++ = node; });
    return {open_.data(), next};
}

std::pair<Tick, Tick> BackfillPlan::slots_of(Tick start, Tick length) const {
    const Tick from = rounded_down(start);
    return {from, std::max(rounded_down(start + length), from + resolution_)};
}

void BackfillPlan::reserve(std::span<const Index> nodes, Tick start, Tick length) {
    const auto [from, until] = slots_of(start, length);
    for (const Index node : nodes) take(node, from, until);
    empty_ = false;
}

void BackfillPlan::take(Index node, Tick from, Tick until) {
    if (first_[node] == never) {
        first_[node] = from;
        last_[node] = until;
    } else if (from >= last_[node]) {
        add_gap(node, {last_[node], from});
        last_[node] = until;
    } else if (until <= first_[node]) {
        add_gap(node, {until, first_[node]});
        first_[node] = from;
    } else {
        Gap& around = *std::find_if(gaps_[node].begin(), gaps_[node].end(), [&](const Gap& gap) {
            return gap.from <= from && until <= gap.until;
        });
        const Gap after{until, around.until};
        around.until = from;
        add_gap(node, after);
    }
}

void BackfillPlan::add_gap(Index node, Gap gap) {
    if (gap.until <= gap.from) return;
    if (gaps_[node].empty()) with_gaps_.push_back(node);
    gaps_[node].push_back(gap);
    widest_gap_[node] = std::max(widest_gap_[node], gap.until - gap.from);
}

}  // namespace fairway::simulator
