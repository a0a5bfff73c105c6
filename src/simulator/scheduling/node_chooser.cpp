// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scheduling/node_chooser.hpp"

#include <algorithm>
#include <tuple>

namespace fairway::simulator {

std::span<const Index> NodeChooser::choose(std::span<const Candidate> candidates,
                                           std::uint32_t count) {
    stretches_.clear();
    for (std::size_t first = 0, next = 0; first < candidates.size(); first = next) {
        std::uint64_t free_cpus = 0;
        do {
            free_cpus += candidates[next++].free_cpus;
        } while (next < candidates.size() &&
                 candidates[next].node == candidates[next - 1].node + 1 &&
                 candidates[next].weight == candidates[first].weight);
        stretches_.push_back({candidates.subspan(first, next - first), free_cpus});
    }

    chosen_.clear();
    while (chosen_.size() < count) {
        const std::size_t wanted = count - chosen_.size();
        const auto rank = [&](const Neighbours& stretch) {
            const bool too_short = stretch.nodes.size() < wanted;
            return std::tuple{stretch.nodes.front().weight, too_short,
                              too_short ? ~stretch.free_cpus : stretch.free_cpus};
        };
        const auto best = std::min_element(stretches_.begin(), stretches_.end(),
                                           [&](const Neighbours& left, const Neighbours& right) {
                                               return rank(left) < rank(right);
                                           });
        auto nodes = best->nodes;
        if (wanted == 1) {
            nodes = {std::min_element(nodes.begin(), nodes.end(),
                                      [](const Candidate& left, const Candidate& right) {
                                          return left.free_cpus < right.free_cpus;
                                      }),
                     1};
        }
        for (const Candidate& each : nodes.first(std::min(wanted, nodes.size()))) {
            chosen_.push_back(each.node);
        }
        stretches_.erase(best);
    }
    return chosen_;
}

}  // namespace fairway::simulator
