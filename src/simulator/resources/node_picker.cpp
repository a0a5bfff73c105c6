// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/resources/node_picker.hpp"

#include <algorithm>
#include <utility>

#include "simulator/requests/elastic.hpp"

namespace fairway::simulator {

std::span<const Tick> NodePicker::ready_times(const Attempt& attempt) {
    if (attempt.yields.empty()) {
        const std::span<const Tick> ready = pool_.ready_times(*attempt.shape);
        if (calendar_.empty()) return ready;
        ready_.assign(ready.begin(), ready.end());
    } else {
        pool_.ready_times(*attempt.shape, attempt.yields, ready_);
    }
    calendar_.delay(ready_, attempt.reservation, attempt.shape->whole_nodes, calendar_.now(),
                    attempt.length);
    return ready_;
}

std::span<const Index> NodePicker::open_now(const Attempt& attempt, std::span<const Tick> closing) {
    const Tick now = calendar_.now();
    const std::span<const Tick> ready = ready_times(attempt);
    open_.clear();
    for (Index node = 0; node < ready.size(); ++node) {
        if (ready[node] == 0 && closing[node] > now + attempt.length) open_.push_back(node);
    }
    return open_;
}

bool NodePicker::waits_only_for_jobs(const Attempt& attempt) {
    const Tick now = calendar_.now();
    ready_.assign(scenario_.nodes.size(), 0);
    calendar_.delay(ready_, attempt.reservation, attempt.shape->whole_nodes, now, attempt.length);
    open_.clear();
    for (Index node = 0; node < ready_.size(); ++node) {
        if (ready_[node] == 0 && attempt.shape->filter->usable[node] && !pool_.is_out(node)) {
            open_.push_back(node);
        }
    }
    return pick(attempt, open_, now, never);
}

std::uint32_t NodePicker::cpus_open(const Attempt& attempt, Index node, std::uint32_t cpus,
                                    Tick start, Tick ended_by) const {
    std::uint32_t most = cpus;
    for (const Calendar::Cores& cores : calendar_.cores_on(node)) {
        const Calendar::Occurrence& held = calendar_[cores.reservation];
        if (!held.meets(start, attempt.length)) continue;
        // Its cores are used by its own jobs, and by those that end before it begins.
        std::uint32_t idle = cores.cpus;
        for (const NodePool::Allocation& each : pool_.on(node)) {
            const bool stays =
                each.until > ended_by &&
                (each.job >= attempt.yields.size() || attempt.yields[each.job] == Yield::nothing);
            const bool is_inside =
                each.job != no_index &&
                calendar_.are_one(cores.reservation, jobs_[each.job].reservation);
            if (stays && (is_inside || each.until <= held.start)) {
                idle -= std::min(idle, each.held.cpus);
            }
        }
        if (!calendar_.are_one(cores.reservation, attempt.reservation)) {
            cpus -= std::min(cpus, idle);
        } else if (held.confines()) {
            most = idle;
        }
    }
    return std::min(cpus, most);
}

void NodePicker::find_candidates(const Attempt& attempt, std::span<const Index> nodes, Tick start,
                                 Tick ended_by) {
    const Shape& shape = *attempt.shape;
    const Calendar::Occurrence* const own =
        attempt.reservation != no_index ? &calendar_[attempt.reservation] : nullptr;
    candidates_.clear();
    for (const Index node : nodes) {
        Amount room = pool_.room(node, shape, ended_by, attempt.yields);
        room.cpus = cpus_open(attempt, node, room.cpus, start, ended_by);
        const UsableNode& known = scenario_.nodes[node];
        if (!room.holds(shape.each) || (shape.whole_nodes && room.cpus < known.size.cpus)) continue;
        Candidate offer = shape.elastic != nullptr
                              ? shape.elastic->offer(node, room)
                              : Candidate{node, known.weight, shape.usable_of(room.cpus)};
        if (offer.free_cpus == 0) continue;
        offer.required = std::ranges::binary_search(shape.filter->required, node);
        // A job that may leave its reservation's nodes takes those first.
        if (own != nullptr && !own->confines() && std::ranges::binary_search(own->nodes, node)) {
            offer.weight = 0;
        }
        candidates_.push_back(offer);
    }
}

bool NodePicker::pick(const Attempt& attempt, std::span<const Index> nodes, Tick start,
                      Tick ended_by) {
    const Shape& shape = *attempt.shape;
    if (nodes.size() < shape.nodes) return false;
    find_candidates(attempt, nodes, start, ended_by);
    if (std::cmp_less(std::ranges::count(candidates_, true, &Candidate::required),
                      shape.filter->required.size())) {
        return false;
    }
    const Totals totals = shape.elastic != nullptr ? shape.elastic->totals()
                                                   : Totals{shape.nodes, shape.nodes, shape.nodes};
    const std::span<const Candidate> chosen = shape.takes_first_fit
                                                  ? first_fit(candidates_, totals)
                                                  : chooser_.cover(candidates_, totals);
    if (chosen.empty()) return false;
    shares_.clear();
    if (shape.elastic != nullptr) {
        shape.elastic->spread(chosen, shares_);
    } else {
        for (const Candidate& each : chosen) {
            const auto rank = static_cast<std::uint32_t>(shares_.size());
            shares_.push_back({each.node, NodePool::share_of(shape, rank, {each.free_cpus})});
        }
    }
    for (Share& share : shares_) {
        if (shape.whole_nodes) share.held.cpus = scenario_.nodes[share.node].size.cpus;
    }
    return true;
}

}  // namespace fairway::simulator
