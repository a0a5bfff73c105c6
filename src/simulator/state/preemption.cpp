// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/state/preemption.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "base/text.hpp"
#include "rules/queue_order.hpp"
#include "simulator/timers.hpp"

namespace fairway::simulator {
namespace {

Tick bounded_ticks(Seconds span) {
    return ticks(std::clamp<Seconds>(span, Seconds{0}, std::chrono::years{1}));
}

}  // namespace

PreemptionRules::PreemptionRules(const Scenario& scenario)
    : scenario_(scenario),
      by_qos_(scenario.site.queue_rules.preemption == Preemption::qos),
      enabled_(scenario.site.queue_rules.preemption != Preemption::none) {
    if (!enabled_) return;
    const Snapshot& site = scenario.site;
    patience_ = std::max(ticks(span_setting(site, "KillWait", Seconds{1}, Seconds{30}) +
                               span_setting(site, "MessageTimeout", Seconds{1}, Seconds{10})),
                         1);
    const bool by_priority =
        lower_case(site.setting("PreemptMode")).find("priority") != std::string::npos;
    const auto add = [&](const auto& each, std::uint32_t rank) {
        classes_.push_back({.mode = each.preempt_mode.value_or(scenario.scheduler.preempt_mode),
                            .grace = bounded_ticks(each.grace_time),
                            .rank = rank,
                            .by_priority = by_priority || each.preempts_by_priority});
    };
    if (by_qos_) {
        for (const Qos& qos : site.cluster.qos) add(qos, std::min(qos.priority, 0xffffU));
        for (const Index qos : site.queue_rules.preempt_within) classes_[qos].within = true;
    } else {
        for (const Partition& partition : site.cluster.partitions) add(partition, partition.tier);
    }
    for (const auto& [preemptor, victims] : preemption_victims(site)) {
        for (const Index victim : victims) {
            if (classes_[victim].mode != PreemptMode::off) {
                classes_[preemptor].victims.push_back(victim);
            }
            if (!classes_[preemptor].by_priority) classes_[victim].ahead.push_back(preemptor);
        }
    }
}

bool PreemptionRules::may_preempt(const Job& job, std::uint32_t priority,
                                  const LiveJob& victim) const {
    const Class& own = classes_[class_of(job)];
    const Index other = class_of(victim.job);
    if (other == class_of(job)) {
        return own.within && own.mode != PreemptMode::off && priority > victim.priority;
    }
    const bool outranks = by_qos_ ? priority > victim.priority : priority >= victim.priority;
    return std::ranges::binary_search(own.victims, other) && (outranks || !own.by_priority);
}

Tick PreemptionRules::exemption_of(const Job& job) const {
    if (mode_of(job) == PreemptMode::suspend) return 0;
    const Cluster& cluster = scenario_.site.cluster;
    for (const Index qos : qos_by_precedence(cluster, job)) {
        if (qos == no_index) continue;
        if (const auto& own = cluster.qos[qos].preempt_exempt_time) return bounded_ticks(*own);
    }
    return bounded_ticks(scenario_.scheduler.preempt_exempt_time);
}

bool PreemptionRules::goes_before(const LiveJob& first, const LiveJob& second) const {
    if (scenario_.scheduler.preempt_youngest_first) {
        return std::pair{second.start, first.row} < std::pair{first.start, second.row};
    }
    const auto key = [&](const LiveJob& live) {
        const auto listed = std::tuple{live.moved, live.listed, live.row, live.start};
        return std::tuple{classes_[class_of(live.job)].rank, live.nodes.size(), listed};
    };
    return key(first) < key(second);
}

Yield VictimFinder::yield_of(Index job) const {
    return rules_.mode_of(jobs_[job].job) == PreemptMode::suspend ? Yield::cpus : Yield::everything;
}

std::span<const Yield> VictimFinder::gather(const Job& job, std::uint32_t priority,
                                            const Shape& shape, std::span<const Index> running,
                                            std::span<const Index> suspended, Tick now) {
    candidates_.clear();
    const auto is_usable = [&](Index node) { return shape.filter->usable[node]; };
    for (const std::span<const Index> slots : {running, suspended}) {
        for (const Index slot : slots) {
            const LiveJob& victim = jobs_[slot];
            if (victim.preemptable <= now && rules_.may_preempt(job, priority, victim) &&
                std::ranges::any_of(victim.nodes, is_usable)) {
                candidates_.push_back(slot);
            }
        }
    }
    if (candidates_.empty()) return {};
    yields_.assign(jobs_.size(), Yield::nothing);
    for (const Index slot : candidates_) yields_[slot] = yield_of(slot);
    return yields_;
}

bool VictimFinder::is_enough(const Attempt& attempt, std::span<const Index> nodes, Tick now,
                             std::size_t count) {
    for (std::size_t at = 0; at < candidates_.size(); ++at) {
        yields_[candidates_[at]] = at < count ? yield_of(candidates_[at]) : Yield::nothing;
    }
    return picker_.pick(attempt, nodes, now, 0);
}

std::size_t VictimFinder::overlap(Index job) const {
    return static_cast<std::size_t>(std::ranges::count_if(jobs_[job].nodes, [&](Index node) {
        return std::ranges::binary_search(chosen_nodes_, node);
    }));
}

std::span<const Index> VictimFinder::choose(Attempt attempt, std::span<const Tick> closing,
                                            Tick now) {
    attempt.yields = yields_;
    const std::span<const Index> nodes = picker_.open_now(attempt, closing);
    std::ranges::stable_sort(candidates_, [&](Index first, Index second) {
        return rules_.goes_before(jobs_[first], jobs_[second]);
    });
    // The one that made the difference goes first in the next round, which may spare others.
    for (std::size_t round = 0;; ++round) {
        std::size_t count = candidates_.size();
        for (std::size_t too_few = 0; too_few + 1 < count;) {
            const std::size_t middle = (too_few + count) / 2;
            (is_enough(attempt, nodes, now, middle) ? count : too_few) = middle;
        }
        if (!is_enough(attempt, nodes, now, count)) return {};
        chosen_nodes_.clear();
        for (const Share& share : picker_.shares()) chosen_nodes_.push_back(share.node);
        std::ranges::sort(chosen_nodes_);

        const auto needed = candidates_.begin() + static_cast<std::ptrdiff_t>(count);
        if (count == 1 || round > settings_.preempt_reorder_count ||
            round + 1 >= candidates_.size()) {
            candidates_.resize(count);
            std::erase_if(candidates_, [&](Index job) { return overlap(job) == 0; });
            return candidates_;
        }
        std::rotate(candidates_.begin(), needed - 1, needed);
        if (!settings_.preempt_strict_order) {
            std::ranges::stable_sort(candidates_.begin() + 1, needed, std::greater{},
                                     [&](Index job) { return overlap(job); });
        }
    }
}

}  // namespace fairway::simulator
