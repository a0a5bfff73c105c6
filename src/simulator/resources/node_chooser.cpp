// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/resources/node_chooser.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace fairway::simulator {
namespace {

/// The fullest node that has all that is `left`, if one more is all that is wanted; else `nodes`.
std::span<const Candidate> last_of(std::span<const Candidate> nodes, const Totals& left) {
    if (left.wanted_nodes > 1) return nodes;
    const Candidate* best = nullptr;
    for (const Candidate& each : nodes) {
        if (each.free_cpus < left.cpus || each.free_gpus < left.gpus) continue;
        if (best == nullptr || each.free_cpus < best->free_cpus) best = &each;
    }
    return best != nullptr ? std::span{best, 1} : nodes;
}

}  // namespace

std::span<const Candidate> first_fit(std::span<const Candidate> nodes, const Totals& totals) {
    const Candidate* best = nullptr;
    for (const Candidate& each : nodes) {
        if (each.free_cpus < totals.cpus || each.free_gpus < totals.gpus) continue;
        if (best == nullptr || each.weight < best->weight) best = &each;
    }
    return {best, best != nullptr ? 1U : 0U};
}

void NodeChooser::find_stretches(std::span<const Candidate> candidates) {
    stretches_.clear();
    for (std::size_t first = 0, next = 0; first < candidates.size(); first = next) {
        std::uint64_t free_cpus = 0;
        std::uint64_t free_gpus = 0;
        do {
            free_cpus += candidates[next].free_cpus;
            free_gpus += candidates[next++].free_gpus;
        } while (next < candidates.size() &&
                 candidates[next].node == candidates[next - 1].node + 1 &&
                 candidates[next].weight == candidates[first].weight);
        stretches_.push_back({candidates.subspan(first, next - first), free_cpus, free_gpus});
    }
}

std::span<const Candidate> NodeChooser::next_stretch(const Totals& left) {
    const auto rank = [&](const Neighbours& stretch) {
        const bool too_short = stretch.nodes.size() < left.wanted_nodes ||
                               stretch.free_cpus < left.cpus || stretch.free_gpus < left.gpus;
        return std::tuple{stretch.nodes.front().weight, too_short,
                          too_short ? ~stretch.free_cpus : stretch.free_cpus};
    };
    const auto best = std::min_element(
        stretches_.begin(), stretches_.end(),
        [&](const Neighbours& one, const Neighbours& other) { return rank(one) < rank(other); });
    const std::span<const Candidate> nodes = best->nodes;
    stretches_.erase(best);
    return last_of(nodes, left);
}

std::span<const Index> NodeChooser::choose(std::span<const Candidate> candidates,
                                           std::uint32_t count) {
    find_stretches(candidates);
    chosen_.clear();
    while (chosen_.size() < count) {
        const auto wanted = static_cast<std::uint32_t>(count - chosen_.size());
        const auto nodes = next_stretch({.wanted_nodes = wanted});
        for (const Candidate& each : nodes.first(std::min<std::size_t>(wanted, nodes.size()))) {
            chosen_.push_back(each.node);
        }
    }
    return chosen_;
}

bool NodeChooser::try_to_cover(std::span<const Candidate> candidates, Totals left) {
    covering_.clear();
    const auto take = [&](const Candidate& each) {
        covering_.push_back(each);
        left.wanted_nodes -= std::min(left.wanted_nodes, 1U);
        left.cpus -= std::min<std::uint64_t>(left.cpus, each.free_cpus);
        left.gpus -= std::min<std::uint64_t>(left.gpus, each.free_gpus);
    };
    const auto is_covered = [&] { return left.wanted_nodes + left.cpus + left.gpus == 0; };
    std::vector<Candidate> others;
    if (std::ranges::any_of(candidates, &Candidate::required)) {
        for (const Candidate& each : candidates) {
            each.required ? take(each) : others.push_back(each);
        }
        candidates = others;
    }
    find_stretches(candidates);
    while (!is_covered() && !stretches_.empty() && covering_.size() < left.max_nodes) {
        for (const Candidate& each : next_stretch(left)) {
            if (is_covered() || covering_.size() == left.max_nodes) break;
            const bool is_last = covering_.size() + 1 == left.max_nodes;
            if (!is_last || (each.free_cpus >= left.cpus && each.free_gpus >= left.gpus))
                take(each);
        }
    }
    return is_covered();
}

std::span<const Candidate> NodeChooser::cover(std::vector<Candidate>& candidates,
                                              const Totals& totals) {
    // If the first choice needs too many nodes, Slurm tries again without the smallest.
    for (;;) {
        Totals all{.min_nodes = static_cast<std::uint32_t>(candidates.size())};
        constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();
        std::uint64_t smallest = none;
        const auto size_of = [&](const Candidate& each) {
            return std::uint64_t{totals.gpus > 0 ? each.free_gpus : 0} << 32U | each.free_cpus;
        };
        for (const Candidate& each : candidates) {
            all.cpus += each.free_cpus;
            all.gpus += each.free_gpus;
            if (!each.required) smallest = std::min(smallest, size_of(each));
        }
        if (all.min_nodes < totals.min_nodes || all.cpus < totals.cpus || all.gpus < totals.gpus) {
            return {};
        }
        Totals left = totals;
        left.wanted_nodes = std::min(totals.wanted_nodes, all.min_nodes);
        if (try_to_cover(candidates, left)) return covering_;
        if (smallest == none) return {};
        // Enough of the smallest stay to make up its nodes, in case the larger ones are too few.
        const auto is_smallest = [&](const Candidate& each) {
            return !each.required && size_of(each) == smallest;
        };
        std::size_t to_drop = candidates.size() - std::min(all.min_nodes, totals.max_nodes);
        if (to_drop == 0) return {};
        std::erase_if(candidates, [&](const Candidate& each) {
            if (to_drop == 0 || !is_smallest(each)) return false;
            --to_drop;
            return true;
        });
    }
}

}  // namespace fairway::simulator
